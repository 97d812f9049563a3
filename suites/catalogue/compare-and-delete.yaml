story: The same late worker compares before it deletes, and the second keeps its lock.
topology: redis
lock: {kind: redis-setnx, lease: 30s}
workload:
  clients: 3
  steps_of:
    0: [acquire, {do: call, for: 40s}, release]
    1: [acquire, {do: wait, until: {client: 2, after: try}}, release]
    2: [{do: wait, until: {client: 0, after: release}}, {do: acquire, for: 0s}, release]
expect: [overlap]
never: [foreign-release, broken-promise]
