story: The whole incident. For ten minutes a partner takes 40 s. Leases run out, items are deducted twice, the pool fills and orders pile up.
topology: redis
lock: {kind: redis-setnx, lease: 30s}
workload:
  clients: 64
  items: 400
  downstream: 8s
  arrivals: {every: 150ms, for: 10m, backlog: 500}
  # An order waits for its item's lock, and reserves it with the partner.
  steps: [acquire, read, call, write, release]
faults:
  - {do: delay, on: downstream, by: 32s}
expect: [overlap, lost-update, backlog]
never: [foreign-release, broken-promise, not-linearizable]
