story: The same failover, but a grant counts only once WAIT confirms it, so none does until the old primary is back as a replica.
topology: redis-sentinel
lock: {kind: redis-wait, lease: 30s}
workload: {kind: stock, clients: 2, stock: 100, downstream: 1s}
faults:
  - {when: {client: 0, before: acquire}, do: partition, on: replication}
  # The first reply to WAIT that client 1 gets is from the new primary.
  - {when: {client: 0, after: try}, do: kill, on: primary, until: {client: 1, reply: wait}}
