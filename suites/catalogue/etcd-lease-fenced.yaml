story: The same partition, but the resource checks the revision as a fencing token.
topology: etcd
lock: {kind: etcd-mutex, lease: 30s}
workload:
  kind: stock
  clients: 2
  stock: 100
  downstream: 2s
  fencing: true
  steps_of:
    0: [acquire, read, {do: call, for: 50s}, write, release]
faults:
  - {when: {client: 0, after: read}, do: partition, on: client-0, until: {client: 0, after: write}}
expect: [overlap]
never: [lost-update, stale-write, foreign-release, broken-promise, not-linearizable]
