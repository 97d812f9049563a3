story: Replication stalls, the primary grants a lock and dies, and three Sentinels promote the replica that lacks it.
topology: redis-sentinel
lock: {kind: redis-setnx, lease: 30s}
workload:
  kind: stock
  clients: 2
  stock: 100
  downstream: 1s
  steps_of:
    0: [acquire, read, {do: wait, until: {client: 1, after: acquire}}, write, release]
faults:
  - {when: {client: 0, before: acquire}, do: partition, on: replication}
  - {when: {client: 0, after: try}, do: kill, on: primary}
expect: [overlap, broken-promise, not-linearizable]
never: [foreign-release]
