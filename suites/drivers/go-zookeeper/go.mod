module github.com/chaoslock/chaoslock/suites/drivers/go-zookeeper

go 1.26.0

require (
	github.com/chaoslock/chaoslock v0.0.0
	github.com/go-zookeeper/zk v1.0.4
)

replace github.com/chaoslock/chaoslock => ../../..
