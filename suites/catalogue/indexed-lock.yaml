story: The same job finds its row by an index.
topology: none
workload:
  clients: 5
  items: 50
  resource: mysql
  arrivals: {every: 2s, for: 1m, backlog: 10}
  steps: [begin, {do: read, for_update: row}, write, commit]
  steps_of:
    0: [begin, {do: read, key: other, for_update: row}, {do: call, for: 50s}, commit]
