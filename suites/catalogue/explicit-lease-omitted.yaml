story: The same with no lease stated, so the watchdog runs.
topology: redis
lock: {kind: redisson-style, lease: 30s}
workload: {clients: 2, downstream: 8s}
faults:
  - {when: {client: 0, after: acquire}, do: delay, on: downstream, by: 32s}
