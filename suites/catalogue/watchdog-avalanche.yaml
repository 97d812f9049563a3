story: A 35 s call inside a renewed lock keeps everyone apart, and everyone waiting.
topology: redis
lock: {kind: redisson-style, lease: 30s}
workload:
  clients: 8
  downstream: 35s
  arrivals: {every: 6s, for: 3m, backlog: 10}
  steps: [acquire, read, call, write, release]
expect: [backlog]
never: [overlap, lost-update]
