story: A worker outstays its lease and releases with a bare DEL, which lets a third in beside the second.
topology: redis
lock: {kind: redis-plain-del, lease: 30s}
workload:
  clients: 3
  steps_of:
    0: [acquire, {do: call, for: 40s}, release]
    1: [acquire, {do: wait, until: {client: 2, after: try}}, release]
    2: [{do: wait, until: {client: 0, after: release}}, {do: acquire, for: 0s}, release]
expect: [foreign-release]
never: [stuck, false-refusal]
