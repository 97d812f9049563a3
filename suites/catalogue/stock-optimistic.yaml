story: The same, but a write counts only if the row's version has not changed. A buyer tries until it has bought, or the item is sold out.
topology: none
time_scale: 1
workload:
  clients: 1000
  instances: 4
  start: together
  stock: 100
  retries: 1000
  resource: mysql
  steps: [begin, read, {do: write, versioned: always, else: retry}, commit]
