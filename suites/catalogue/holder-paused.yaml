story: The holder and its watchdog freeze for 45 s, past the 30 s lease.
topology: redis
lock: {kind: redis-watchdog, lease: 30s}
workload:
  kind: stock
  clients: 2
  stock: 100
  downstream: 2s
  steps_of:
    0: [acquire, read, {do: call, for: 2s}, write, release]
faults:
  - {when: {client: 0, after: read}, do: pause, on: holder, for: 45s}
expect: [overlap]
never: [foreign-release, broken-promise, not-linearizable]
