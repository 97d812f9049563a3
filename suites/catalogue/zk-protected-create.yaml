story: The same lost reply, but the client marks its node and finds it again.
topology: zookeeper
lock: {kind: zk-protected, lease: 20s, timeout: 5s}
workload: {kind: stock, clients: 2, stock: 100, downstream: 2s}
faults:
  - {when: {client: 0, reply: create, during: acquire}, do: drop}
