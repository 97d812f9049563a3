story: Writers take a read lock before they give up the write lock, and read on beside the other readers.
topology: redis
lock: {kind: redis-read-write, lease: 30s}
workload:
  clients: 4
  rounds: 3
  downstream: 2s
  steps: [acquire, read, write, {do: acquire, mode: shared}, {do: release, mode: exclusive}, call, read, release]
  steps_of:
    2: &reader [{do: acquire, mode: shared}, read, call, release, {do: wait, for: 5s}]
    3: *reader
