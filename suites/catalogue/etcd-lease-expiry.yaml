story: The holder is cut off from etcd for longer than its 30 s lease, and works on.
topology: etcd
lock: {kind: etcd-mutex, lease: 30s}
workload:
  kind: stock
  clients: 2
  stock: 100
  downstream: 2s
  fencing: false
  steps_of:
    0: [acquire, read, {do: call, for: 50s}, write, release]
faults:
  - {when: {client: 0, after: read}, do: partition, on: client-0, until: {client: 0, after: write}}
expect: [overlap, lost-update]
never: [foreign-release, broken-promise, not-linearizable]
