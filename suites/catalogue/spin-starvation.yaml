story: Waiters poll for the lock, and its last holder takes it again ahead of them.
topology: redis
lock: {kind: redis-setnx, lease: 30s, fair: true}
workload:
  clients: 3
  rounds: 3
  downstream: 10s
expect: [unfair]
never: [overlap]
