story: The same clients queue in ZooKeeper, and are served in the order in which they came.
topology: zookeeper
lock: {kind: zk-protected, lease: 30s, fair: true}
workload:
  clients: 3
  rounds: 3
  downstream: 10s
