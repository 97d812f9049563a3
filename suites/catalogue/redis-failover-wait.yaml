story: The same failover, but a grant counts only once WAIT confirms that the replica has it.
topology: redis-replica
lock: {kind: redis-wait, lease: 30s}
workload: {kind: stock, clients: 2, stock: 100, downstream: 2s}
faults:
  - {when: {client: 0, before: acquire}, do: partition, on: replication}
  - {when: {client: 0, after: try}, do: kill, on: primary}
  - {when: {client: 0, after: try}, do: promote, on: replica}
  # The old primary is now the replica.
  - {when: {client: 0, after: try}, do: restart, on: replica}
