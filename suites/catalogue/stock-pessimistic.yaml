story: The same, but the read is SELECT … FOR UPDATE.
topology: none
time_scale: 1
workload:
  clients: 1000
  instances: 4
  start: together
  stock: 100
  resource: mysql
  steps: [begin, {do: read, for_update: row}, write, commit]
