package mistaken

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chaoslock/chaoslock/harness/lock"
)

// watchdog renews the lock on one Redis, and tells its holder before the lease can run out.
type watchdog struct {
	lock     *single
	report   func(key string)
	life     context.Context
	end      context.CancelFunc
	stop     context.CancelFunc
	dead     atomic.Bool
	renewing sync.WaitGroup
}

// Watchdog returns the lock with that mistake, or with none.
func Watchdog(mistake string) lock.Opener {
	return func(ctx context.Context, c lock.Config) (lock.Lock, error) {
		l, err := dial(ctx, c, mistake)
		life, end := context.WithCancel(context.WithoutCancel(ctx))
		return &watchdog{lock: l, life: life, end: end}, err
	}
}

func (*watchdog) Features() lock.Features          { return lock.Features{Renews: true} }
func (l *watchdog) OnLoss(report func(key string)) { l.report = report }

func (l *watchdog) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	grant, err := l.lock.Acquire(ctx, r)
	if err == nil {
		ctx, l.stop = context.WithCancel(l.life)
		value := l.lock.value
		l.renewing.Go(func() { l.renew(ctx, r.Key, value, grant.ValidUntil) })
	}
	return lock.Grant{Token: grant.Token}, err
}

func (l *watchdog) renew(ctx context.Context, key, value string, until time.Time) {
	lease, mistake := l.lock.lease, l.lock.mistake
	alarm := time.AfterFunc(time.Until(until)-lease/5, func() {
		if ctx.Err() == nil && mistake != "keeps-a-loss-to-itself" {
			l.report(key)
		}
	})
	context.AfterFunc(ctx, func() { alarm.Stop() })
	script, period := ifOurs+expire, lease/4
	switch mistake {
	case "renews-too-seldom":
		period = lease
	case "renewal-overwrites":
		script = set
	case "renews-after-release":
		ctx, script = l.life, expire
	}
	ticks := time.NewTicker(period) // a pause after each reply would let two slow ones add up to a loss
	defer ticks.Stop()
	for !l.dead.Load() {
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
		}
		start := time.Now()
		if _, err := l.lock.eval(ctx, script, key, value); err == nil && alarm.Stop() {
			alarm.Reset(time.Until(start) + lease*4/5)
		} else if failed(err) && ctx.Err() == nil && mistake == "watchdog-dies-for-good" {
			l.dead.Store(true)
		}
	}
}

func (l *watchdog) Release(ctx context.Context, key string) error {
	l.stop()
	return l.lock.Release(ctx, key)
}

func (l *watchdog) Close() error {
	l.end()
	defer l.renewing.Wait()
	return l.lock.Close()
}
