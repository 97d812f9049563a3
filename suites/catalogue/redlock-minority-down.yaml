story: One of Redlock's five nodes is dead and another silent, while three clients compete.
topology: redis-quorum
lock: {kind: redlock, lease: 30s}
workload: {kind: stock, clients: 3, rounds: 2, stock: 100, downstream: 2s}
faults:
  - {do: kill, on: redis-3}
  - {do: partition, on: redis-4}
