story: A client dies between SETNX and EXPIRE, and its key never expires.
topology: redis
lock: {kind: redis-setnx-expire, lease: 30s}
workload:
  clients: 3
faults:
  - {when: {client: 0, reply: any, during: acquire}, do: kill, on: client-0}
expect: [stuck]
never: [overlap, false-refusal]
