story: Three hosts race for the lock of this minute's job. One's clock is slow, and it tries when the winner has released.
topology: redis
lock: {kind: redis-setnx, lease: 30s}
workload:
  kind: job
  clients: 3
  downstream: 2s
  start: together
  steps: [{do: acquire, for: 0s}, call, work, release]
  steps_of:
    2: [{do: wait, until: {after: release}}, {do: acquire, for: 0s}, call, work, release]
expect: [duplicate]
never: [overlap]
