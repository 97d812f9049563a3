story: The same death, but one command has taken the key and set its expiry.
topology: redis
lock: {kind: redis-setnx, lease: 30s}
workload:
  clients: 3
faults:
  - {when: {client: 0, reply: any, during: acquire}, do: kill, on: client-0}
