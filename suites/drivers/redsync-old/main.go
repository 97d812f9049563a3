// Command redsync-old drives redsync v4.0.3 to v4.5.0, which use go-redis v8 and have no ErrTaken.
//
// go.mod has v4.5.0. Choose another release with, for example, go build -modfile=v4.0.3.mod:
//
//	affected  fixed   bug
//	v4.0.3    v4.0.4  Extend and Unlock succeed after another client has taken over
//	v4.3.0    v4.4.4  Extend ignores the time that it took
//	v4.4.4    v4.5.0  one silent node blocks a quorum lock
package main

import (
	"context"
	"time"

	goredislib "github.com/go-redis/redis/v8"
	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis"
	"github.com/go-redsync/redsync/v4/redis/goredis/v8"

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

// Acquire leaves waiting to the harness: the library bounds a wait by tries, not by time.
func (a *adapter) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	m := a.locks.NewMutex(r.Key, redsync.WithExpiry(a.lease), redsync.WithTries(1))
	if err := m.LockContext(ctx); err != nil {
		return lock.Grant{}, lock.RefusedIf(err, redsync.ErrFailed)
	}
	a.held[r.Key] = m
	return grant(m), nil
}

func (a *adapter) Extend(ctx context.Context, key string) (lock.Grant, error) {
	err := outcome(a.held[key].ExtendContext(ctx))
	return grant(a.held[key]), err
}

func (a *adapter) Release(ctx context.Context, key string) error {
	return outcome(a.held[key].UnlockContext(ctx))
}

// grant has a validity from v4.4.0, which added Until.
func grant(mutex any) lock.Grant {
	if m, ok := mutex.(interface{ Until() time.Time }); ok {
		return lock.Grant{ValidUntil: m.Until()}
	}
	return lock.Grant{}
}

func outcome(ok bool, err error) error {
	if !ok && err == nil {
		return lock.ErrRefused
	}
	return err
}
