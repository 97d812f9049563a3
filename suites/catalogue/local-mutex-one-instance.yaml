story: Two threads of one instance share a mutex in its memory.
topology: none
lock: {kind: local-mutex}
workload: {clients: 2, instances: 1, downstream: 8s}
