story: The same, but each write checks the row's version.
topology: mysql
lock: {kind: mysql-get-lock, lease: 30s}
workload:
  clients: 2
  downstream: 8s
  steps: [acquire, read, call, {do: write, versioned: always, else: retry}, release]
faults:
  - {when: {client: 0, after: read}, do: reset, on: client-0}
expect: [overlap]
never: [lost-update]
