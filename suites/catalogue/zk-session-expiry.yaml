story: The holder is cut off from ZooKeeper for longer than its 20 s session, and works on.
topology: zookeeper
lock: {kind: zk-sequential, lease: 20s}
workload:
  kind: stock
  clients: 2
  stock: 100
  downstream: 4s
  fencing: false
  steps_of:
    0: [acquire, read, {do: call, for: 40s}, write, release]
faults:
  - {when: {client: 0, after: read}, do: partition, on: client-0, until: {client: 0, after: write}}
expect: [overlap, lost-update, stale-write]
never: [foreign-release, broken-promise, not-linearizable]
