// Command redislock drives github.com/bsm/redislock, on the redis, redis-replica and redis-sentinel topologies.
//
// With go build -modfile=v0.9.3.mod, a SET NX that go-redis retries locks its own caller out. v0.9.4.mod has the fix.
package main

import (
	"context"
	"time"

	"github.com/bsm/redislock"
	"github.com/redis/go-redis/v9"

	"github.com/chaoslock/chaoslock/harness/driver"
	"github.com/chaoslock/chaoslock/harness/lock"
)

func main() { driver.Main(open) }

type adapter struct {
	locks *redislock.Client
	lease time.Duration
	held  map[string]*redislock.Lock
}

func open(ctx context.Context, c lock.Config) (lock.Lock, error) {
	client := redis.NewUniversalClient(&redis.UniversalOptions{Addrs: c.Endpoints, MasterName: c.MasterName})
	return &adapter{redislock.New(client), c.Lease, map[string]*redislock.Lock{}}, client.Ping(ctx).Err()
}

// Acquire tries once, as the library does by default. The harness tries again until r.Wait is up.
func (a *adapter) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	l, err := a.locks.Obtain(ctx, r.Key, a.lease, nil)
	if err == nil {
		a.held[r.Key] = l
	}
	return lock.Grant{}, lock.RefusedIf(err, redislock.ErrNotObtained)
}

func (a *adapter) Extend(ctx context.Context, key string) (lock.Grant, error) {
	return lock.Grant{}, lock.RefusedIf(a.held[key].Refresh(ctx, a.lease, nil), redislock.ErrNotObtained)
}

func (a *adapter) Release(ctx context.Context, key string) error {
	return lock.RefusedIf(a.held[key].Release(ctx), redislock.ErrLockNotHeld)
}
