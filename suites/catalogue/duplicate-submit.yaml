story: A user clicks twice. The second request comes just after the first has released the lock.
topology: redis
lock: {kind: redis-setnx, lease: 30s}
workload:
  kind: job
  clients: 2
  steps: [{do: acquire, for: 0s}, work, release]
  steps_of:
    1: [{do: wait, until: {client: 0, after: release}}, {do: acquire, for: 0s}, work, release]
expect: [duplicate]
never: [overlap]
