// Command rueidislock drives github.com/redis/rueidis/rueidislock, on the redis topology.
package main

import (
	"context"
	"time"

	"github.com/redis/rueidis"
	"github.com/redis/rueidis/rueidislock"

	"github.com/chaoslock/chaoslock/harness/driver"
	"github.com/chaoslock/chaoslock/harness/lock"
)

func main() { driver.Main(open) }

type adapter struct {
	locks   rueidislock.Locker
	lost    func(key string)
	release map[string]func()
}

func open(_ context.Context, c lock.Config) (lock.Lock, error) {
	locks, err := rueidislock.NewLocker(rueidislock.LockerOption{
		ClientOption: rueidis.ClientOption{InitAddress: c.Endpoints},
		KeyValidity:  c.Lease,
		// Its README advises these for a single Redis of 7.0.5 or later.
		KeyMajority: 1, NoLoopTracking: true,
	})
	return &adapter{locks: locks, release: map[string]func(){}}, err
}

func (*adapter) Features() lock.Features { return lock.Features{Renews: true} }

func (a *adapter) OnLoss(report func(key string)) { a.lost = report }

func (a *adapter) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	take := a.locks.TryWithContext
	if r.Wait > 0 {
		// The hold ends with ctx, so a deadline would end it too. This timer stops at the grant.
		waiting, giveUp := context.WithCancel(ctx)
		defer time.AfterFunc(r.Wait, giveUp).Stop()
		ctx, take = waiting, a.locks.WithContext
	}
	held, unlock, err := take(ctx, r.Key)
	if err != nil {
		return lock.Grant{}, lock.RefusedIf(err, rueidislock.ErrNotLocked)
	}
	unwatch := context.AfterFunc(held, func() { a.lost(r.Key) })
	a.release[r.Key] = func() { unwatch(); unlock() }
	return lock.Grant{}, nil
}

// Release always succeeds, since the library reports no outcome.
func (a *adapter) Release(_ context.Context, key string) error {
	a.release[key]()
	return nil
}
