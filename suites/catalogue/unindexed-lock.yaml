story: A slow job locks its row by a column with no index, and so locks every row that the scan passes.
topology: none
workload:
  clients: 5
  items: 50
  resource: mysql
  arrivals: {every: 2s, for: 1m, backlog: 10}
  steps: [begin, {do: read, for_update: row}, write, commit]
  steps_of:
    0: [begin, {do: read, key: other, for_update: scan}, {do: call, for: 50s}, commit]
expect: [backlog]
never: [lost-update]
