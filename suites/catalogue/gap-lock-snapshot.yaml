story: The same report reads a snapshot, and locks nothing.
topology: none
workload:
  kind: job
  clients: 5
  resource: mysql
  arrivals: {every: 2s, for: 1m, backlog: 10}
  steps: [record, work]
  steps_of:
    0: [begin, check, {do: call, for: 50s}, commit]
