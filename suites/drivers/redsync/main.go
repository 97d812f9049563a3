// Command redsync drives github.com/go-redsync/redsync, on the redis and redis-quorum topologies.
package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	goredislib "github.com/redis/go-redis/v9"

	"github.com/chaoslock/chaoslock/harness/driver"
	"github.com/chaoslock/chaoslock/harness/lock"
)

func main() { driver.Main(open) }

type adapter struct {
	locks *redsync.Redsync
	lease time.Duration
	held  map[string]*redsync.Mutex
}

func open(ctx context.Context, c lock.Config) (lock.Lock, error) {
	var pools []redis.Pool
	for _, addr := range c.Endpoints {
		client := goredislib.NewClient(&goredislib.Options{Addr: addr})
		if err := client.Ping(ctx).Err(); err != nil {
			return nil, err
		}
		pools = append(pools, goredis.NewPool(client))
	}
	return &adapter{redsync.New(pools...), c.Lease, map[string]*redsync.Mutex{}}, nil
}

// Acquire leaves waiting to the harness: a LockContext that runs out of time does not say whether the lock was taken.
func (a *adapter) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	m := a.locks.NewMutex(r.Key, redsync.WithExpiry(a.lease))
	if err := m.TryLockContext(ctx); err != nil {
		return lock.Grant{}, outcome(err)
	}
	a.held[r.Key] = m
	return lock.Grant{ValidUntil: m.Until()}, nil
}

func (a *adapter) Extend(ctx context.Context, key string) (lock.Grant, error) {
	_, err := a.held[key].ExtendContext(ctx) // false always comes with an error
	return lock.Grant{ValidUntil: a.held[key].Until()}, outcome(err)
}

func (a *adapter) Release(ctx context.Context, key string) error {
	_, err := a.held[key].UnlockContext(ctx)
	return outcome(err)
}

// outcome reads the nodes' joined errors. "Already expired" may be one node's word, so it counts only if all answered.
func outcome(err error) error {
	if _, taken := errors.AsType[*redsync.ErrTaken](err); taken {
		return fmt.Errorf("%w: %w", lock.ErrRefused, err)
	}
	if _, unanswered := errors.AsType[*redsync.RedisError](err); unanswered {
		return err
	}
	return lock.RefusedIf(err, redsync.ErrLockAlreadyExpired)
}
