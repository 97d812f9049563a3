story: The holder dies mid-order; its session ends, and the next in line gets the lock.
topology: zookeeper
lock: {kind: zk-sequential, lease: 20s}
workload: {kind: stock, clients: 3, stock: 100, downstream: 4s}
faults:
  - {when: {client: 0, before: write}, do: kill, on: client-0}
