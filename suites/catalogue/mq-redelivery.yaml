story: A consumer handles a message and dies before it acknowledges. The broker delivers the message to another.
topology: redis
lock: {kind: redis-setnx, lease: 30s}
workload:
  kind: job
  clients: 2
  downstream: 2s
  # The call is the acknowledgement.
  steps: [acquire, work, release, call]
  steps_of:
    1: [{do: wait, until: {fault: crash}}, {do: wait, for: 20s}, acquire, work, release, call]
faults:
  - {name: crash, when: {client: 0, before: call}, do: kill, on: client-0}
expect: [duplicate]
never: [overlap]
