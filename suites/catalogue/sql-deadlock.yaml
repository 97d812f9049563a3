story: Two transactions lock two rows in opposite order. The server rolls one back, and it tries again.
topology: none
workload:
  clients: 2
  downstream: 15s
  resource: mysql
  steps_of:
    0: [begin, {do: read, key: a, for_update: row}, {do: write, key: a}, call, {do: read, key: b, for_update: row, else: retry}, {do: write, key: b}, commit]
    1: [begin, {do: read, key: b, for_update: row}, {do: write, key: b}, call, {do: read, key: a, for_update: row, else: retry}, {do: write, key: a}, commit]
