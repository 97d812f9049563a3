story: A partner's API slows to 40 s, and the 30 s lease runs out mid-order.
topology: redis
lock: {kind: redis-setnx, lease: 30s}
workload: {kind: stock, clients: 2, stock: 100, downstream: 8s}
faults:
  - {when: {client: 0, after: acquire}, do: delay, on: downstream, by: 32s}
expect: [overlap, lost-update]
# Redis kept its word, and compare-and-delete kept the late worker off the other's lock.
never: [foreign-release, broken-promise, not-linearizable]
