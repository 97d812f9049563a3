package workload

import (
	"context"
	"fmt"
	"time"

	"github.com/chaoslock/chaoslock/checkers/history"
	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/harness/scenario"
)

// steps holds what each step does. It reports whether it succeeded.
var steps = map[string]func(*Client, context.Context, scenario.Step) bool{
	scenario.Acquire: (*Client).acquire,
	scenario.Read:    (*Client).read,
	scenario.Call:    (*Client).call,
	scenario.Write:   (*Client).write,
	scenario.Extend:  (*Client).extend,
	scenario.Release: (*Client).release,
	scenario.Keep:    (*Client).keep,
	scenario.Wait:    (*Client).wait,
}

// round takes the steps in order. After one that fails, it skips all but the release of what it holds, as a finally would.
func (c *Client) round(ctx context.Context) {
	failed := false
	for _, step := range c.w.spec.StepsFor(c.id) {
		if step.Do == scenario.Acquire {
			c.holds = append(c.holds, hold{})
		}
		if skip := step.Do == scenario.Release && c.newest() == nil || step.Do != scenario.Release && failed; !skip && ctx.Err() == nil {
			failed = !c.take(ctx, step) && c.fail(ctx, step) || failed
		}
		if step.Do == scenario.Release {
			c.holds = c.holds[:len(c.holds)-1]
		}
		if step.Name != "" {
			c.announce(ctx, faults.Event{After: step.Name})
		}
	}
}

func (c *Client) take(ctx context.Context, step scenario.Step) bool {
	c.doing("in its " + step.Do)
	if c.lastErr = nil; step.Name != "" {
		c.named.Store(step.Name)
		c.announce(ctx, faults.Event{Before: step.Name})
	}
	c.announce(ctx, faults.Event{Before: step.Do})
	c.step.Store(step.Do)
	ok := steps[step.Do](c, ctx, step)
	c.step.Store("")
	if ok || step.Do != scenario.Acquire {
		c.announce(ctx, faults.Event{After: step.Do})
	}
	if step.Do == scenario.Acquire {
		c.follow()
	}
	c.w.steps.Add(1)
	return ok
}

// fail reports whether the rest of the round is to be skipped.
func (c *Client) fail(ctx context.Context, step scenario.Step) bool {
	if step.Else == scenario.Stop {
		c.stopRun(ctx, step, c.lastErr)
	}
	return step.Else != scenario.GoOn
}

func (c *Client) stopRun(ctx context.Context, step scenario.Step, why error) {
	text := fmt.Sprintf("client %d's %s failed", c.id, step.Do)
	if why != nil {
		text += ": " + why.Error()
	}
	if ctx.Err() == nil {
		c.w.stopAt(step, text)
	}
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

// wait fails if it has an event to wait for, and its time is over first.
func (c *Client) wait(ctx context.Context, step scenario.Step) bool {
	until, over := c.waitsFor(step)
	select {
	case <-until:
	case <-ctx.Done():
	case <-over:
		return until == nil
	}
	return true
}

// waitsFor returns the two things that can end a wait or a keep. One may be nil.
func (c *Client) waitsFor(step scenario.Step) (until <-chan struct{}, over <-chan time.Time) {
	c.follow()
	if step.For != nil {
		over = time.After(*step.For)
	}
	if step.Until != nil {
		c.doing("waiting for " + step.Until.String())
	}
	return c.w.events[step.Until], over
}

func sleepUntil[T time.Time | struct{}](ctx context.Context, wake <-chan T) {
	select {
	case <-wake:
	case <-ctx.Done():
	}
}
