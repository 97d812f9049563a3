story: The same slow commit, with the release after it.
topology: redis
lock: {kind: redis-watchdog, lease: 30s}
workload:
  clients: 2
  resource: mysql
  steps: [acquire, begin, read, write, commit, release]
faults:
  - {when: {client: 0, request: commit}, do: delay, by: 10s}
