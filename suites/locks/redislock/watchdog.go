package redislock

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/chaoslock/chaoslock/harness/lock"
)

// watchdogs renew a client's locks every third of the lease, and tell nobody if that fails.
type watchdogs struct {
	life     context.Context
	end      context.CancelFunc
	renewing sync.WaitGroup
}

func newWatchdogs(ctx context.Context) *watchdogs {
	w := &watchdogs{}
	w.life, w.end = context.WithCancel(context.WithoutCancel(ctx))
	return w
}

// start runs the script until it answers 0, or is stopped.
func (w *watchdogs) start(server *setNX, script, key, value string) (stop func()) {
	ctx, stop := context.WithCancel(w.life)
	w.renewing.Go(func() {
		tick := time.NewTicker(server.lease / 3)
		defer tick.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-tick.C:
				if errors.Is(server.ifOurs(ctx, server.client, script, key, value), errNotHeld) {
					return
				}
			}
		}
	})
	return stop
}

// stopAll returns the wait for them to end, which is quick once their connections are closed.
func (w *watchdogs) stopAll() (wait func()) {
	w.end()
	return w.renewing.Wait
}

type watched struct {
	*setNX
	dogs  *watchdogs
	stops map[string]func()
}

// OpenWatchdog opens the plain lock with a watchdog.
func OpenWatchdog(ctx context.Context, c lock.Config) (lock.Lock, error) {
	l, err := open(ctx, c, noRetries)
	return &watched{l, newWatchdogs(ctx), map[string]func(){}}, err
}

func (*watched) Features() lock.Features { return lock.Features{Renews: true} }

func (l *watched) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	grant, err := l.setNX.Acquire(ctx, r)
	if err == nil {
		l.stops[r.Key] = l.dogs.start(l.setNX, compareAndExpire, r.Key, l.values[r.Key])
	}
	return grant, err
}

func (l *watched) Release(ctx context.Context, key string) error {
	l.stops[key]()
	return l.setNX.Release(ctx, key)
}

func (l *watched) Close() error {
	defer l.dogs.stopAll()()
	return l.setNX.Close()
}
