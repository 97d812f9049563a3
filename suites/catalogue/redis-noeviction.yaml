story: The same, but under noeviction Redis answers OOM instead.
topology: redis
lock: {kind: redis-setnx, lease: 30s}
workload: {kind: stock, clients: 2, stock: 100, downstream: 8s}
faults:
  - {when: {client: 0, after: acquire}, do: error, on: server, with: oom, for: 12s}
