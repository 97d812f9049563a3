story: Redis reaches maxmemory, and evicts the lock's key.
topology: redis
lock: {kind: redis-setnx, lease: 30s}
workload: {kind: stock, clients: 2, stock: 100, downstream: 8s}
faults:
  - {when: {client: 0, after: acquire}, do: evict, on: server}
expect: [overlap, broken-promise, not-linearizable]
never: [foreign-release]
