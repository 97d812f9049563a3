story: Replication stalls, the primary grants a lock and dies, and the promoted replica grants it again.
topology: redis-replica
lock: {kind: redis-setnx, lease: 30s}
workload: {kind: stock, clients: 2, stock: 100, downstream: 2s}
faults:
  - {when: {client: 0, before: acquire}, do: partition, on: replication}
  - {when: {client: 0, after: try}, do: kill, on: primary}
  - {when: {client: 0, after: try}, do: promote, on: replica}
  # The old primary is now the replica.
  - {when: {client: 0, after: try}, do: restart, on: replica}
# The last two show that the store forgot the lock, well within its lease.
expect: [overlap, broken-promise, not-linearizable]
never: [foreign-release]
