story: The grant's reply is lost, and the Redis client's own retry reads as a refusal.
topology: redis
lock: {kind: redis-setnx-retry, lease: 30s}
workload: {kind: stock, clients: 2, stock: 100, downstream: 2s}
faults:
  - {when: {client: 0, reply: set}, do: drop}
expect: [false-refusal]
never: [overlap, stuck]
