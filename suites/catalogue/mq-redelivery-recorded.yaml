story: The same, but the job is recorded as done, and that is checked, under the lock.
topology: redis
lock: {kind: redis-setnx, lease: 30s}
workload:
  kind: job
  clients: 2
  downstream: 2s
  # The call is the acknowledgement.
  steps: [acquire, check, work, record, release, call]
  steps_of:
    1: [{do: wait, until: {fault: crash}}, {do: wait, for: 20s}, acquire, check, work, record, release, call]
faults:
  - {name: crash, when: {client: 0, before: call}, do: kill, on: client-0}
