package workload

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/chaoslock/chaoslock/checkers/history"
	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/scenario"
)

// noLimit is the wait of an acquire that has no `for`. The run's patience ends it long before.
const noLimit = 7 * 24 * time.Hour

var errOverdue = errors.New("the lock had not returned")

// hold is what came of an acquire step.
type hold struct {
	granted bool
	mode    history.Mode
	// vouched is when the lock's word runs out, unless it renews.
	vouched time.Time
}

// acquire records each try as an operation of its own, so that a lease counts from the try that won it.
func (c *Client) acquire(ctx context.Context, step step) bool {
	c.doing("waiting for the lock")
	c.w.waiting.Add(1)
	defer c.w.waiting.Add(-1)
	start := time.Now()
	deadline := start.Add(noLimit)
	if step.For != nil {
		deadline = start.Add(*step.For)
	}
	if step.Else == scenario.Stop { // it has failed once it is overdue, even if the lock never returns
		defer time.AfterFunc(time.Until(deadline)+stopGrace, func() { c.stopRun(ctx, step, errOverdue) }).Stop()
	}
	// The context outlives a grant, since a lock may tie its renewal to it.
	wanted, withdraw := context.WithCancel(ctx)
	c.withdraw.Store(&withdraw)
	defer c.withdraw.Store(nil)
	for previous := (time.Time{}); ; {
		r := lock.Request{
			Key: c.w.prefix + step.key, Wait: max(time.Until(deadline), 0),
			Shared: step.Mode == scenario.Shared, Optimistic: step.Mode == scenario.Optimistic,
		}
		if step.Every > 0 {
			r.Wait = 0
		} else if c.leads() { // the lock is free, so a driver that is silent for much longer hangs
			r.Wait = min(r.Wait, c.w.lease)
		}
		called := time.Now()
		granted := c.try(ctx, wanted, step, r)
		if !previous.IsZero() {
			c.w.noteBlind(time.Since(previous))
		}
		if previous = called; granted {
			c.w.sample(&c.w.lockWaits, time.Since(start))
			return true
		}
		if wanted.Err() != nil || time.Now().After(deadline) || step.Else == scenario.Degrade && c.outage() {
			withdraw()
			return false
		}
		c.follow()
		// A crowd's polling must not swamp the host. The pauses differ, so that clients that backed off together do not meet again.
		pause := max(step.Every, c.w.retry, time.Duration(c.w.waiting.Load())*500*time.Microsecond)
		if sleepUntil(wanted, time.After(min(pause/2+time.Duration(c.chance.Int64N(int64(pause/2+1))), time.Until(deadline)))); wanted.Err() != nil {
			return false
		}
	}
}

func (c *Client) try(ctx, wanted context.Context, step step, r lock.Request) bool {
	c.announce(ctx, faults.Event{Before: scenario.Try})
	h := step.hold
	h.mode = map[string]history.Mode{scenario.Shared: history.Shared, scenario.Optimistic: history.Optimistic}[step.Mode]
	if c.depth.Load() == 0 {
		c.tokens, c.token = map[string]int64{}, 0
	}
	var grant lock.Grant
	h.granted = history.OK == c.operate(ctx, history.Event{F: history.Acquire, Key: step.key, Mode: h.mode}, func(result *history.Event) (err error) {
		defer c.watchQueue(step.key, r)()
		called := time.Now()
		grant, err = c.lock.Acquire(wanted, r)
		result.Token, result.ValidUntil, h.vouched = grant.Token, grant.ValidUntil, c.vouched(called, grant)
		return err
	})
	switch {
	case h.granted && grant.Token == 0 && c.w.spec.Fencing:
		c.abort(ErrNoToken)
	case h.granted:
		c.depth.Add(1)
		c.tokens[step.key], c.token = grant.Token, grant.Token
		c.w.noteGrant(grant)
		select {
		case <-c.lost: // it spoke of an earlier hold
		default:
		}
	case c.features.Cleanup && c.depth.Load() == 0:
		c.operate(ctx, history.Event{F: history.Release, Key: step.key}, func(*history.Event) error { return c.lock.Release(ctx, r.Key) })
	}
	c.announce(ctx, faults.Event{After: scenario.Try})
	return h.granted
}

func (c *Client) vouched(called time.Time, grant lock.Grant) time.Time {
	if grant.ValidUntil.IsZero() {
		return called.Add(c.w.lease)
	}
	return grant.ValidUntil
}

// watchQueue records a waiter as queued once it has waited for a tenth of a lease, and its server has answered it.
func (c *Client) watchQueue(key string, r lock.Request) (stop func()) {
	if !c.w.fair || r.Wait == 0 {
		return func() {}
	}
	called, quiet := time.Now(), c.w.lease/10
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for sleepUntil(ctx, time.After(quiet)); ctx.Err() == nil; sleepUntil(ctx, time.After(quiet/2)) {
			answered := func(l *faults.Link) bool { return l.LastReply().After(called) }
			if len(c.Links) == 0 || slices.ContainsFunc(c.Links, answered) {
				c.record(history.Event{Type: history.Info, F: history.Queued, Key: key})
				return
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}

func (c *Client) extend(ctx context.Context, step step) bool {
	h := step.hold
	return h.granted && history.OK == c.operate(ctx, history.Event{F: history.Extend, Key: step.key}, func(result *history.Event) error {
		called := time.Now()
		grant, err := c.lock.(lock.Extender).Extend(ctx, c.w.prefix+step.key)
		if result.ValidUntil = grant.ValidUntil; err == nil {
			h.vouched = c.vouched(called, grant)
		}
		return err
	})
}

// keep holds on as a careful holder would. It fails as a wait does, or as soon as the lock stops vouching for it.
func (c *Client) keep(ctx context.Context, step step) bool {
	h := step.hold
	if !h.granted {
		return false
	}
	var expiring <-chan time.Time
	if !c.features.Renews {
		expiring = time.After(time.Until(h.vouched) - c.w.lease/10)
	}
	until, over := c.waitsFor(step)
	select {
	case <-expiring:
		c.lastErr = errors.New("its lease was about to run out")
	case <-c.lost:
		c.lastErr = errors.New("it was told that the lock was lost")
	case <-ctx.Done():
	case <-until:
		return true
	case <-over:
		return until == nil
	}
	return false
}

// release fails only for an optimistic hold, whose reads must then be thrown away.
func (c *Client) release(ctx context.Context, step step) bool {
	e, release := history.Event{F: history.Release, Key: step.key}, c.lock.Release
	if step.Outer {
		e.Mode, release = history.Exclusive, c.lock.(lock.Downgrader).ReleaseExclusive
	}
	return history.OK == c.operate(ctx, e, func(*history.Event) error {
		c.depth.Add(-1)
		return release(ctx, c.w.prefix+step.key)
	}) || step.hold.mode != history.Optimistic
}
