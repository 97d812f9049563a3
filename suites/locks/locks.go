// Package locks lists the built-in locks.
package locks

import (
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/suites/locks/redislock"
	"github.com/chaoslock/chaoslock/suites/locks/zklock"
)

// All returns the built-in locks, for a Runner.
func All() []lock.Kind {
	oneRedis := []string{"redis", "redis-replica"}
	return []lock.Kind{
		{Name: "redis-setnx", Topologies: oneRedis, Open: redislock.OpenSetNX},
		{Name: "redis-watchdog", Topologies: oneRedis, Open: redislock.OpenWatchdog},
		{Name: "redis-wait", Topologies: []string{"redis-replica"}, Open: redislock.OpenWait},
		{Name: "zk-sequential", Topologies: []string{"zookeeper"}, Open: zklock.OpenSequential},
	}
}
