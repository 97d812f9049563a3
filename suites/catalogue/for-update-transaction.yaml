story: The same statements, in one transaction.
topology: none
workload:
  clients: 2
  downstream: 8s
  resource: mysql
  steps: [begin, {do: read, for_update: row}, call, write, commit]
