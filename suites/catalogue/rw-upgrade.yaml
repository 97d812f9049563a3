story: Two readers each ask for the write lock while they still hold the read lock.
topology: none
lock: {kind: local-read-write}
workload:
  clients: 2
  instances: 1
  downstream: 15s
  steps: [{do: acquire, mode: shared}, read, call, acquire, write, release, release]
expect: [deadlock]
never: [overlap, stuck]
