story: The same readers let go first, and read again under the write lock.
topology: none
lock: {kind: local-read-write}
workload:
  clients: 2
  instances: 1
  downstream: 15s
  steps: [{do: acquire, mode: shared}, read, call, release, acquire, read, write, release]
