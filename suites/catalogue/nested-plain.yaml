story: A holder calls a function that takes the same mutex again.
topology: none
lock: {kind: local-mutex}
workload:
  clients: 2
  instances: 1
  downstream: 2s
  steps: [acquire, read, call, acquire, write, release, release]
expect: [deadlock]
never: [overlap, stuck]
