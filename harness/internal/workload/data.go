package workload

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/chaoslock/chaoslock/checkers/history"
	"github.com/chaoslock/chaoslock/harness/scenario"
)

// tokenFor prefers the token of the key's own lock, since those of different keys have no order.
func (c *Client) tokenFor(key string) int64 { return cmp.Or(c.tokens[key], c.token) }

// read ends the order if the item is sold out.
func (c *Client) read(ctx context.Context, step step) bool {
	var r row
	if history.OK != c.operate(ctx, history.Event{F: history.Read, Key: step.key, Mode: history.ParseMode(step.ForUpdate), Token: c.tokenFor(step.key)}, func(result *history.Event) (err error) {
		r, err = c.data.read(ctx, step.key, step.ForUpdate, c.tokenFor(step.key))
		result.Value = &r.left
		return err
	}) {
		return false
	}
	c.w.touch(step.key)
	if c.rows[step.key] = r; r.left <= 0 {
		c.settled = &c.w.counts.soldOut
	}
	return r.left > 0
}

func (c *Client) write(ctx context.Context, step step) bool {
	r, read := c.rows[step.key]
	r.left--
	versioned := step.Versioned == scenario.Always || step.Versioned == scenario.WithoutLock && c.depth.Load() == 0
	return read && history.OK == c.operate(ctx, history.Event{F: history.Write, Key: step.key, Value: &r.left, Token: c.tokenFor(step.key)}, func(*history.Event) error {
		return c.data.write(ctx, step.key, r, versioned, c.tokenFor(step.key))
	})
}

// check ends the order if its job is recorded as done.
func (c *Client) check(ctx context.Context, step step) bool {
	var done bool
	outcome := c.operate(ctx, history.Event{F: history.Check, Key: step.key, Mode: history.ParseMode(step.ForUpdate)}, func(result *history.Event) (err error) {
		if done, err = c.data.recorded(ctx, step.key, step.ForUpdate); done {
			result.Value = new(int64(1))
		}
		return err
	})
	if outcome == history.OK && done {
		c.settled = &c.w.counts.doneBefore
	}
	return outcome == history.OK && !done
}

// work is the job's side effect, such as a payment or a letter. No transaction can take it back.
func (c *Client) work(ctx context.Context, step step) bool {
	return history.OK == c.operate(ctx, history.Event{F: history.Work, Key: step.key}, func(*history.Event) error {
		c.w.mu.Lock()
		defer c.w.mu.Unlock()
		c.w.touched[step.key]++
		return nil
	})
}

func (c *Client) recordJob(ctx context.Context, step step) bool {
	return history.OK == c.operate(ctx, history.Event{F: history.Record, Key: step.key}, func(*history.Event) error { return c.data.record(ctx, step.key) })
}

func (c *Client) begin(ctx context.Context, step step) bool {
	return history.OK == c.operate(ctx, history.Event{F: history.Begin, Key: step.key}, func(*history.Event) (err error) {
		c.sql.tx, err = c.sql.pool.BeginTx(ctx, nil)
		return err
	})
}

func (c *Client) commit(ctx context.Context, step step) bool {
	tx := c.sql.tx
	c.sql.tx = nil
	return tx != nil && history.OK == c.operate(ctx, history.Event{F: history.Commit, Key: step.key}, func(*history.Event) error { return certain(tx.Commit()) })
}

// rollback ends the transaction that a failed step was in, if any.
func (c *Client) rollback(ctx context.Context, key string) {
	if tx := c.sql.tx; tx != nil {
		c.sql.tx = nil
		c.operate(ctx, history.Event{F: history.Rollback, Key: key}, func(*history.Event) error { return tx.Rollback() })
	}
}

// touch notes a key for the audit.
func (w *Workload) touch(key string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.touched[key] += 0
}

// audit ends the history with what is left of each item that was read, or how often each job was done.
func (w *Workload) audit(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	w.mu.Lock()
	touched := maps.Clone(w.touched)
	w.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(touched)) {
		w.recorder.Record(history.Event{Process: history.Auditor, Type: history.Invoke, F: history.Read, Key: key})
		value := touched[key]
		if w.spec.Kind == scenario.Stock {
			r, err := w.auditor.read(ctx, key, "", math.MaxInt64)
			if value = r.left; err != nil {
				return fmt.Errorf("reading the final stock: %w", err)
			}
		}
		w.recorder.Record(history.Event{Process: history.Auditor, Type: history.OK, F: history.Read, Key: key, Value: &value})
	}
	return nil
}
