story: The same call, made before the lock is taken.
topology: redis
lock: {kind: redisson-style, lease: 30s}
workload:
  clients: 4
  downstream: 35s
  arrivals: {every: 10s, for: 2m30s, backlog: 3}
  steps: [call, acquire, read, write, release]
