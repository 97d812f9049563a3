story: The winner of this tick's lock dies before it runs the job, and the losers have gone home.
topology: redis
lock: {kind: redis-setnx, lease: 30s}
workload:
  kind: job
  clients: 3
  steps: [{do: acquire, for: 0s}, check, work, record, release]
faults:
  - {when: {client: 0, after: acquire}, do: kill, on: client-0}
expect: [missed]
never: [duplicate, overlap]
