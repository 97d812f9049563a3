// Package locks lists the built-in locks.
package locks

import (
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/suites/locks/etcdlock"
	"github.com/chaoslock/chaoslock/suites/locks/locallock"
	"github.com/chaoslock/chaoslock/suites/locks/redislock"
	"github.com/chaoslock/chaoslock/suites/locks/sqllock"
	"github.com/chaoslock/chaoslock/suites/locks/zklock"
)

// All returns the built-in locks, for a Runner.
func All() []lock.Kind {
	oneRedis, zookeeper := []string{"redis", "redis-replica", "redis-sentinel"}, []string{"zookeeper", "zookeeper-ensemble"}
	none := []string{"none"}
	return []lock.Kind{
		{Name: "redis-setnx", Topologies: oneRedis, Open: redislock.OpenSetNX},
		{Name: "redis-setnx-retry", Topologies: oneRedis, Open: redislock.OpenRetrying},
		{Name: "redis-watchdog", Topologies: oneRedis, Open: redislock.OpenWatchdog},
		{Name: "redis-wait", Topologies: oneRedis[1:], Open: redislock.OpenWait},
		{Name: "redis-plain-del", Topologies: oneRedis, Open: redislock.OpenPlainDel},
		{Name: "redis-setnx-expire", Topologies: oneRedis, Open: redislock.OpenSetNXThenExpire},
		{Name: "redisson-style", Topologies: oneRedis, Open: redislock.OpenRedissonStyle},
		{Name: "redisson-style-leased", Topologies: oneRedis, Open: redislock.OpenRedissonStyleLeased},
		{Name: "redis-read-write", Topologies: oneRedis, Open: redislock.OpenReadWrite},
		{Name: "redlock", Topologies: []string{"redis-quorum"}, Open: redislock.OpenRedlock},
		{Name: "zk-sequential", Topologies: zookeeper, Open: zklock.OpenSequential},
		{Name: "zk-protected", Topologies: zookeeper, Open: zklock.OpenProtected},
		{Name: "etcd-mutex", Topologies: []string{"etcd", "etcd-cluster"}, Open: etcdlock.OpenMutex},
		{Name: "mysql-get-lock", Topologies: []string{"mysql"}, Open: sqllock.OpenGetLock},
		{Name: "local-mutex", Topologies: none, Open: locallock.OpenMutex},
		{Name: "local-read-write", Topologies: none, Open: locallock.OpenReadWrite},
		{Name: "local-stamped", Topologies: none, Open: locallock.OpenStamped},
	}
}
