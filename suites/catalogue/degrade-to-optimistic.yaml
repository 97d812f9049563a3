story: Redis fails for four clients of six. They go on without the lock, rely on the row's version, and refuse the order after three tries.
topology: redis
lock: {kind: redis-watchdog, lease: 30s}
workload:
  clients: 6
  downstream: 4s
  retries: 2
  resource: mysql
  steps: [{do: acquire, else: degrade}, read, call, {do: write, versioned: always, else: retry}, release]
  steps_of:
    # Its order is slow, so the others come between its read and its write.
    0: [{do: acquire, else: degrade}, read, {do: call, for: 9s}, {do: write, versioned: always, else: retry}, release]
faults:
  - {do: refuse, on: [client-2, client-3, client-4, client-5], from: server}
