story: The service is scaled out, and each instance has a mutex of its own.
topology: none
lock: {kind: local-mutex}
workload: {clients: 2, instances: 2, downstream: 8s}
expect: [overlap, lost-update]
