story: The same night, with the partner called after the release, by a pool that is sized for its slowest.
topology: redis
lock: {kind: redis-setnx, lease: 30s}
workload:
  clients: 400
  items: 400
  downstream: 8s
  arrivals: {every: 150ms, for: 10m, backlog: 500}
  steps: [acquire, read, write, release, call]
faults:
  - {do: delay, on: downstream, by: 32s}
