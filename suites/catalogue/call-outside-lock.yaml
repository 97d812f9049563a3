story: The same call, made before the lock is taken.
topology: redis
lock: {kind: redisson-style, lease: 30s}
workload:
  clients: 8
  downstream: 35s
  arrivals: {every: 6s, for: 3m, backlog: 10}
  steps: [call, acquire, read, write, release]
