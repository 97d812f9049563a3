story: A Redisson-style lock is acquired with a stated lease of 30 s, which turns its watchdog off, around a 40 s call.
topology: redis
lock: {kind: redisson-style-leased, lease: 30s}
workload: {clients: 2, downstream: 8s}
faults:
  - {when: {client: 0, after: acquire}, do: delay, on: downstream, by: 32s}
expect: [overlap]
never: [foreign-release, broken-promise]
