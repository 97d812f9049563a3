story: SELECT … FOR UPDATE outside a transaction holds its row for no longer than the statement.
topology: none
workload:
  clients: 2
  downstream: 8s
  resource: mysql
  steps: [{do: read, for_update: row}, call, write]
expect: [lost-update]
