story: The same, but the losers wait for the lock, and run the job if it is not recorded.
topology: redis
lock: {kind: redis-setnx, lease: 30s}
workload:
  kind: job
  clients: 3
  steps: [acquire, check, work, record, release]
faults:
  - {when: {client: 0, after: acquire}, do: kill, on: client-0}
