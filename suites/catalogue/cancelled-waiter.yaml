story: One waiter times out and another is interrupted, just as the lock frees. The one behind them gets it.
topology: zookeeper
lock: {kind: zk-protected, lease: 30s}
workload:
  clients: 4
  downstream: 10s
  steps_of:
    1: [{do: acquire, for: 10s}, release]
    2: [{do: wait, for: 2s}, acquire, release]
    3: [{do: wait, for: 4s}, acquire, read, write, release]
faults:
  - {when: {client: 0, before: release}, do: cancel, on: client-2}
