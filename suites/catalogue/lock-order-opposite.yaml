story: Two transfers lock the same two accounts in opposite order, and their watchdogs keep both locks alive.
topology: redis
lock: {kind: redisson-style, lease: 30s}
workload:
  clients: 2
  downstream: 15s
  start: together
  steps_of:
    0: [{do: acquire, key: alice}, call, {do: acquire, key: bob}, release, release]
    1: [{do: acquire, key: bob}, call, {do: acquire, key: alice}, release, release]
expect: [deadlock]
never: [overlap, stuck]
