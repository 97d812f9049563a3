package redislock

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/chaoslock/chaoslock/harness/lock"
)

type watchdog struct {
	*setNX
	stops    map[string]context.CancelFunc
	renewing sync.WaitGroup
}

// OpenWatchdog opens the plain lock with a watchdog, which renews every third of the lease and tells nobody if it fails.
func OpenWatchdog(ctx context.Context, c lock.Config) (lock.Lock, error) {
	l, err := open(ctx, c, noRetries)
	return &watchdog{setNX: l, stops: map[string]context.CancelFunc{}}, err
}

func (*watchdog) Features() lock.Features { return lock.Features{Renews: true} }

func (l *watchdog) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	grant, err := l.setNX.Acquire(ctx, r)
	if err != nil {
		return grant, err
	}
	ctx, l.stops[r.Key] = context.WithCancel(context.WithoutCancel(ctx))
	value := l.values[r.Key]
	l.renewing.Go(func() { l.renew(ctx, r.Key, value) })
	return grant, nil
}

func (l *watchdog) renew(ctx context.Context, key, value string) {
	tick := time.NewTicker(l.lease / 3)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			if errors.Is(l.ifOurs(ctx, l.client, compareAndExpire, key, value), errNotHeld) {
				return
			}
		}
	}
}

func (l *watchdog) Release(ctx context.Context, key string) error {
	l.stops[key]()
	return l.setNX.Release(ctx, key)
}

func (l *watchdog) Close() error {
	for _, stop := range l.stops {
		stop()
	}
	defer l.renewing.Wait()
	return l.setNX.Close()
}
