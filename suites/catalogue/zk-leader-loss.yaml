story: Under load, the leader of three ZooKeeper servers is killed, and then its successor is cut off from the others.
topology: zookeeper-ensemble
lock: {kind: zk-protected, lease: 30s, timeout: 5s}
workload: {kind: stock, clients: 4, rounds: 6, stock: 100, downstream: 200ms, start: together}
faults:
  - {name: crash, when: {after: acquire, nth: 2}, do: kill, on: leader, until: {after: write, nth: 5}}
  - {when: {healed: crash}, do: partition, on: leader, from: servers, until: {after: write, nth: 5}}
