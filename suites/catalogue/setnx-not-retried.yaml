story: The same lost reply, with retries off, so the caller learns that the outcome is unknown.
topology: redis
lock: {kind: redis-setnx, lease: 30s}
workload: {kind: stock, clients: 2, stock: 100, downstream: 2s}
faults:
  - {when: {client: 0, reply: set}, do: drop}
