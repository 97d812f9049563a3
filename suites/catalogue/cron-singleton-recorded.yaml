story: The same, but the job is recorded as done, and that is checked, under the lock.
topology: redis
lock: {kind: redis-setnx, lease: 30s}
workload:
  kind: job
  clients: 3
  downstream: 2s
  start: together
  steps: [{do: acquire, for: 0s}, call, check, work, record, release]
  steps_of:
    2: [{do: wait, until: {after: release}}, {do: acquire, for: 0s}, call, check, work, record, release]
