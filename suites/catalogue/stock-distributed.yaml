story: The same, but the transaction is inside a lock in Redis.
topology: redis
lock: {kind: redisson-style, lease: 30s}
time_scale: 1
workload:
  clients: 1000
  instances: 4
  start: together
  stock: 100
  resource: mysql
  steps: [acquire, begin, read, write, commit, release]
