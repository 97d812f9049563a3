story: The same jump, but of 5 s, which the rest of the lease can absorb.
topology: redis-quorum
lock: {kind: redlock, lease: 30s}
workload:
  kind: stock
  clients: 2
  stock: 100
  downstream: 1s
  steps_of:
    0: [acquire, read, {do: call, for: 8s}, write, release]
    1: [{do: wait, until: {client: 0, after: read}}, acquire, read, call, write, release]
faults:
  # Client 0 gets a bare majority: redis-0, redis-1 and redis-2.
  - {do: partition, on: client-0, from: minority}
  - {when: {client: 0, after: acquire}, do: clock-jump, on: redis-2, by: 5s}
