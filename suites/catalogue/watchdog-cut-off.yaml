story: The watchdog's renewals are lost for 45 s, and nobody tells the holder.
topology: redis
lock: {kind: redis-watchdog, lease: 30s}
workload:
  kind: stock
  clients: 2
  stock: 100
  downstream: 2s
  steps_of:
    0: [acquire, read, {do: call, for: 50s}, write, release]
faults:
  - {when: {client: 0, after: read}, do: partition, on: holder, for: 45s}
expect: [overlap]
never: [foreign-release, broken-promise, not-linearizable]
