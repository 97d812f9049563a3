package workload

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/chaoslock/chaoslock/checkers/history"
	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/scenario"
)

// Client is one user of the lock. It is a faults.Node.
type Client struct {
	Lock  lock.Lock
	Links []*faults.Link

	id int
	w  *Workload

	// mu orders a kill against the client's events, so that none is stamped after its death.
	mu         sync.Mutex
	dead, done bool
	cancel     context.CancelFunc
	// ended closes when the client is killed or the run ends.
	ended chan struct{}
	// frozen is not nil during a pause, and closes at its end. thaw lifts the pause's holds.
	frozen    chan struct{}
	thaw      []func()
	closeOnce sync.Once
	step      atomic.Value

	// What the steps carry from one to the next.
	holding atomic.Bool
	token   int64
	seen    int64
	// err ends the whole run.
	err error
	// unfinished says what the client was doing if the run ended first.
	unfinished string
}

// NewClient returns a client that still needs its Links, and the Lock that is opened on them.
func NewClient(id int) *Client {
	return &Client{id: id, cancel: func() {}, ended: make(chan struct{})}
}

func (c *Client) join(w *Workload) {
	c.w = w
	if reporter, ok := c.Lock.(lock.LossReporter); ok {
		reporter.OnLoss(func(key string) { c.record(history.Event{Type: history.Info, F: history.Lost, Key: key}) })
	}
}

// lastWord shows, as the client ends, that it has believed in its hold until now. The caller holds c.mu.
func (c *Client) lastWord() {
	if c.holding.Load() && !c.dead {
		c.w.recorder.Record(history.Event{Process: c.id, Type: history.Info, F: history.Alive, Key: key})
	}
}

// Close closes the lock, once.
func (c *Client) Close() {
	c.closeOnce.Do(func() {
		if closer, ok := c.Lock.(io.Closer); ok {
			_ = closer.Close() // its links may well be broken
		}
	})
}

// record reports false, and records nothing, once the client has ended.
func (c *Client) record(e history.Event) bool {
	c.awake()
	defer c.mu.Unlock()
	if c.dead || c.done {
		return false
	}
	e.Process = c.id
	c.w.recorder.Record(e)
	return true
}

// operate records one operation around the call, which may fill in the result, and returns its outcome.
func (c *Client) operate(ctx context.Context, e history.Event, call func(result *history.Event) error) history.Type {
	e.Type, e.Key = history.Invoke, key
	if ctx.Err() != nil || !c.record(e) {
		return history.Info
	}
	result := e
	switch err := call(&result); {
	case ctx.Err() != nil: // the links are being cut, so even an ok may be the doing of that
		e.Type, e.Error = history.Info, context.Cause(ctx).Error()
	case errors.Is(err, lock.ErrRefused):
		e.Type, e.Error = history.Fail, err.Error()
	case err != nil:
		e.Type, e.Error = history.Info, err.Error()
	default:
		e, e.Type = result, history.OK
	}
	c.record(e)
	return e.Type
}

func (c *Client) announce(ctx context.Context, e faults.Event) {
	if e.Client = c.id; ctx.Err() == nil {
		c.w.board.Announce(e)
	}
}

// follow lets the other clients start, if this is the one that they wait for.
func (c *Client) follow() {
	if c.id == 0 {
		c.w.closeLead()
	}
}

func (c *Client) run(ctx context.Context) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { close(c.ended) })
	c.mu.Lock()
	if c.cancel = cancel; c.dead {
		cancel()
	}
	c.mu.Unlock()
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("client %d panicked: %v", c.id, p)
		}
	}()
	defer c.Close()
	defer func() {
		c.awake()
		defer c.mu.Unlock()
		c.lastWord()
		if c.done = true; c.dead || ctx.Err() == nil {
			c.unfinished = ""
		}
		c.follow()
	}()

	if c.id != 0 {
		c.unfinished = "waiting for client 0's first try"
		sleepUntil(ctx, c.w.lead)
	}
	for round := 0; round < c.w.spec.Rounds && ctx.Err() == nil; round++ {
		c.round(ctx)
	}
	return c.err
}

// round takes the steps in order. After one that fails, it skips all but the release of what it holds, as a finally would.
func (c *Client) round(ctx context.Context) {
	failed := false
	for _, step := range c.w.spec.StepsFor(c.id) {
		if ctx.Err() != nil {
			return
		}
		if failed && (step.Do != scenario.Release || !c.holding.Load()) {
			continue
		}
		c.unfinished = "in its " + step.Do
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
		failed = failed || !ok
		c.w.steps.Add(1)
	}
}
