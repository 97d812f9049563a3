story: The same, with a lock that counts its holder's holds.
topology: none
lock: {kind: local-read-write}
workload:
  clients: 2
  instances: 1
  downstream: 2s
  steps: [acquire, read, call, acquire, write, release, release]
