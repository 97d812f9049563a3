package workload

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/chaoslock/chaoslock/checkers/history"
	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/scenario"
)

// noLimit is the wait of an acquire that has no `for`. The run's patience ends it long before.
const noLimit = 7 * 24 * time.Hour

// steps holds what each step does. It reports whether the round should go on.
var steps = map[string]func(*Client, context.Context, scenario.Step) bool{
	scenario.Acquire: (*Client).acquire,
	scenario.Read:    (*Client).read,
	scenario.Call:    (*Client).call,
	scenario.Write:   (*Client).write,
	scenario.Extend:  (*Client).extend,
	scenario.Release: (*Client).release,
	scenario.Wait:    (*Client).wait,
}

// acquire records each try as an operation of its own, so that a lease counts from the try that won it.
func (c *Client) acquire(ctx context.Context, step scenario.Step) bool {
	c.unfinished = "waiting for the lock"
	deadline := time.Now().Add(noLimit)
	if step.For != nil {
		deadline = time.Now().Add(*step.For)
	}
	for {
		c.announce(ctx, faults.Event{Before: scenario.Try})
		granted := history.OK == c.operate(ctx, history.Event{F: history.Acquire}, func(result *history.Event) error {
			grant, err := c.Lock.Acquire(ctx, lock.Request{Key: key, Wait: max(time.Until(deadline), 0)})
			c.token, result.Token, result.ValidUntil = grant.Token, grant.Token, grant.ValidUntil
			return err
		})
		if c.holding.Store(granted); granted && c.token == 0 && c.w.spec.Fencing {
			c.err = ErrNoToken
			c.cancel()
		}
		c.announce(ctx, faults.Event{After: scenario.Try})
		if granted || ctx.Err() != nil || time.Now().After(deadline) {
			return granted
		}
		c.follow()
		// The pauses differ, so that clients that backed off together do not meet again.
		sleepUntil(ctx, time.After(min(c.w.retry/2+rand.N(c.w.retry/2+1), time.Until(deadline))))
	}
}

func (c *Client) extend(ctx context.Context, _ scenario.Step) bool {
	return history.OK == c.operate(ctx, history.Event{F: history.Extend}, func(result *history.Event) error {
		grant, err := c.Lock.(lock.Extender).Extend(ctx, key)
		result.ValidUntil = grant.ValidUntil
		return err
	})
}

func (c *Client) release(ctx context.Context, _ scenario.Step) bool {
	c.operate(ctx, history.Event{F: history.Release}, func(*history.Event) error {
		c.holding.Store(false)
		return c.Lock.Release(ctx, key)
	})
	return true
}

// read ends the round if the item is sold out.
func (c *Client) read(ctx context.Context, _ scenario.Step) bool {
	outcome := c.operate(ctx, history.Event{F: history.Read, Token: c.token}, func(result *history.Event) (err error) {
		c.seen, err = c.w.stock.read(c.token)
		result.Value = &c.seen
		return err
	})
	return outcome == history.OK && c.seen > 0
}

func (c *Client) write(ctx context.Context, _ scenario.Step) bool {
	left := c.seen - 1
	return history.OK == c.operate(ctx, history.Event{F: history.Write, Value: &left, Token: c.token}, func(*history.Event) error {
		return c.w.stock.write(left, c.token)
	})
}

func (c *Client) call(ctx context.Context, step scenario.Step) bool {
	return history.OK == c.operate(ctx, history.Event{F: history.Call}, func(*history.Event) error {
		return c.w.downstream.call(ctx, c.w.spec.Takes(step))
	})
}

func (c *Client) wait(ctx context.Context, step scenario.Step) bool {
	c.follow()
	if step.Until == nil {
		sleepUntil(ctx, time.After(*step.For))
	} else {
		c.unfinished = "waiting for " + step.Until.String()
		sleepUntil(ctx, c.w.events[step.Until])
	}
	return true
}

func sleepUntil[T time.Time | struct{}](ctx context.Context, wake <-chan T) {
	select {
	case <-wake:
	case <-ctx.Done():
	}
}
