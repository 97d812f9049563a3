story: The same transfers lock their accounts in the order of their names.
topology: redis
lock: {kind: redisson-style, lease: 30s}
workload:
  clients: 2
  downstream: 15s
  start: together
  steps_of:
    0: [{do: acquire, key: alice}, call, {do: acquire, key: bob}, release, release]
    1: [{do: acquire, key: alice}, call, {do: acquire, key: bob}, release, release]
