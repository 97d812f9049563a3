story: Readers take a stamp in place of the lock, and read again if a writer has been in by the time they validate it.
topology: none
lock: {kind: local-stamped}
workload:
  clients: 6
  instances: 1
  rounds: 10
  retries: 100
  downstream: 2s
  start: together
  # The release of a stamp is its validation.
  steps: [{do: acquire, mode: optimistic}, read, call, {do: release, else: retry}]
  steps_of:
    0: &writer [acquire, read, call, write, release, {do: wait, for: 7s}]
    1: *writer
