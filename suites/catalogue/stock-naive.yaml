story: A thousand buyers on four instances want 100 items. Each reads, checks and writes in a transaction, with no lock.
topology: none
time_scale: 1
workload:
  clients: 1000
  instances: 4
  start: together
  stock: 100
  resource: mysql
  steps: [begin, read, write, commit]
expect: [oversell]
