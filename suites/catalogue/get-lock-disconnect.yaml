story: GET_LOCK ends with its connection, and the holder works on.
topology: mysql
lock: {kind: mysql-get-lock, lease: 30s}
workload:
  clients: 2
  downstream: 8s
  steps: [acquire, read, call, write, release]
faults:
  - {when: {client: 0, after: read}, do: reset, on: client-0}
expect: [overlap, lost-update]
never: [broken-promise]
