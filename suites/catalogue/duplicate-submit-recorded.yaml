story: The same, but the job is recorded as done, and that is checked, under the lock.
topology: redis
lock: {kind: redis-setnx, lease: 30s}
workload:
  kind: job
  clients: 2
  steps: [{do: acquire, for: 0s}, check, work, record, release]
  steps_of:
    1: [{do: wait, until: {client: 0, after: release}}, {do: acquire, for: 0s}, check, work, record, release]
