story: The reply to a create is lost, and the client queues again behind its own node.
topology: zookeeper
lock: {kind: zk-sequential, lease: 20s, timeout: 5s}
workload: {kind: stock, clients: 2, stock: 100, downstream: 2s}
faults:
  - {when: {client: 0, reply: create, during: acquire}, do: drop}
expect: [stuck]
never: [overlap]
