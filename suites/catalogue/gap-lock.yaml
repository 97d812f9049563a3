story: A slow report locks a range of keys FOR UPDATE, and every insert into that range waits for it.
topology: none
workload:
  kind: job
  clients: 5
  resource: mysql
  arrivals: {every: 2s, for: 1m, backlog: 10}
  steps: [record, work]
  steps_of:
    # The report's range has no rows yet, so all that it locks is the gap where new ones go.
    0: [begin, {do: check, for_update: range}, {do: call, for: 50s}, commit]
expect: [backlog]
never: [duplicate, missed]
