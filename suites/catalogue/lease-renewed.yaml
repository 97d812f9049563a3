story: The same slow partner, but a watchdog renews the lease every 10 s.
topology: redis
lock: {kind: redis-watchdog, lease: 30s}
workload: {kind: stock, clients: 2, stock: 100, downstream: 8s}
faults:
  - {when: {client: 0, after: acquire}, do: delay, on: downstream, by: 32s}
