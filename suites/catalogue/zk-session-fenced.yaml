story: The same partition, but the resource checks a fencing token on reads and writes.
topology: zookeeper
lock: {kind: zk-sequential, lease: 20s}
workload:
  kind: stock
  clients: 2
  stock: 100
  downstream: 4s
  fencing: true
  steps_of:
    0: [acquire, read, {do: call, for: 40s}, write, release]
faults:
  - {when: {client: 0, after: read}, do: partition, on: client-0, until: {client: 0, after: write}}
# Both clients still believe that they hold the lock, but the data is unharmed.
expect: [overlap]
never: [lost-update, stale-write, foreign-release, broken-promise, not-linearizable]
