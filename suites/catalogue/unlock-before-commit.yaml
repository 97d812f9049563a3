story: The lock is released inside the transaction, whose commit is slow to arrive. The next holder reads the old stock.
topology: redis
lock: {kind: redis-watchdog, lease: 30s}
workload:
  clients: 2
  resource: mysql
  steps: [acquire, begin, read, write, release, commit]
faults:
  - {when: {client: 0, request: commit}, do: delay, by: 10s}
expect: [lost-update]
never: [overlap]
