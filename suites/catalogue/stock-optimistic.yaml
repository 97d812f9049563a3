story: The same, but a write counts only if the row's version has not changed. A buyer tries four times.
topology: none
time_scale: 1
workload:
  clients: 1000
  threads: 250
  start: together
  stock: 100
  resource: mysql
  steps: [begin, read, {do: write, versioned: always, else: retry}, commit]
