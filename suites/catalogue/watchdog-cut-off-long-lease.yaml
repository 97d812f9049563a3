story: The same partition, under a lease that outlasts it.
topology: redis
lock: {kind: redis-watchdog, lease: 120s}
workload:
  kind: stock
  clients: 2
  stock: 100
  downstream: 2s
  steps_of:
    0: [acquire, read, {do: call, for: 50s}, write, release]
faults:
  - {when: {client: 0, after: read}, do: partition, on: holder, for: 45s}
