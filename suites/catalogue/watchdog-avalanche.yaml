story: A 35 s call inside a renewed lock keeps everyone apart, and everyone waiting.
topology: redis
lock: {kind: redisson-style, lease: 30s}
workload:
  clients: 4
  downstream: 35s
  arrivals: {every: 10s, for: 2m30s, backlog: 3}
  steps: [acquire, read, call, write, release]
expect: [backlog]
never: [overlap, lost-update]
