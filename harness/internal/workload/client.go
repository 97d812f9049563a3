package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/chaoslock/chaoslock/checkers/history"
	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/harness/lock"
)

// Client is one user of the lock. It is a faults.Node.
type Client struct {
	*Instance
	id, thread int
	w          *Workload
	// lock is this thread's handle.
	lock     lock.Lock
	features lock.Features
	chance   *rand.Rand
	// data is the guarded resource. If that is in MySQL, it is sql.
	data resource
	sql  session

	// mu orders a kill against the client's events, so that none is stamped after its death.
	mu         sync.Mutex
	dead, done bool
	cancel     context.CancelFunc
	// ended closes when the client is killed or the run ends.
	ended chan struct{}
	// frozen is not nil during a pause, and closes at its end.
	frozen chan struct{}
	thaw   func() error
	// pending is the operation in flight.
	pending *history.Event
	lastKey string
	// unfinished says what the client was doing if the run ended first.
	unfinished string
	// step is the kind of step that it is in, and named the last that it began of those with a name.
	step, named atomic.Value
	// withdraw is set during an acquire.
	withdraw atomic.Pointer[context.CancelFunc]
	// Close closes the lock, once all of the instance's clients have called it.
	Close func() error

	// What the steps carry from one to the next. depth counts the holds that were granted.
	depth atomic.Int32
	lost  chan struct{}
	// tokens has those of the grants since it last held nothing, by key, and token the newest.
	tokens map[string]int64
	token  int64
	rows   map[string]row
	// settled counts the order, once a step has found that there is nothing to do.
	settled *atomic.Int64
	// waits says that its last call was an acquire.
	waits bool
	// lastErr says why the step failed, and err ends the whole run.
	lastErr, err error
}

// NewClient returns the next client of an instance, which may still need its Lock and Links.
func NewClient(id int, in *Instance) *Client {
	return &Client{
		Instance: in, id: id, thread: int(in.users.Add(1)) - 1, Close: sync.OnceValue(in.leave),
		cancel: func() {}, ended: make(chan struct{}), lost: make(chan struct{}, 1),
	}
}

func (c *Client) join(w *Workload) {
	c.chance = rand.New(rand.NewPCG(w.seed, uint64(c.id)))
	if c.w, c.lock, c.features = w, c.Lock, lock.AbilitiesOf(c.Lock).Features; c.thread > 0 {
		c.lock = c.Lock.(lock.Threaded).Thread(c.thread)
	}
	if c.data = w.auditor; c.Pool != nil {
		c.sql, c.data = session{Database: w.database, pool: c.Pool}, &c.sql
	}
	if reporter, ok := c.lock.(lock.LossReporter); ok {
		reporter.OnLoss(func(key string) {
			c.record(history.Event{Type: history.Info, F: history.Lost, Key: strings.TrimPrefix(key, w.prefix)})
			select {
			case c.lost <- struct{}{}:
			default:
			}
		})
	}
}

// lastWord shows, as the client ends, that it has believed in its hold until now. The caller holds c.mu.
func (c *Client) lastWord() {
	if c.depth.Load() > 0 && !c.dead {
		c.w.recorder.Record(history.Event{Process: c.id, Type: history.Info, F: history.Alive, Key: c.lastKey})
	}
}

func (c *Client) doing(what string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unfinished = what
}

func (c *Client) abort(err error) {
	c.err = cmp.Or(c.err, err)
	c.cancel()
}

// record reports false, and records nothing, once the client has ended.
func (c *Client) record(e history.Event) bool {
	c.awake()
	defer c.mu.Unlock()
	if c.dead || c.done {
		return false
	}
	if e.Process = c.id; e.Type == history.Invoke {
		c.pending, c.lastKey = &e, e.Key
	} else if c.pending != nil && e.F == c.pending.F {
		c.pending = nil
	}
	c.w.recorder.Record(e)
	return true
}

// operate records one operation around the call, which may fill in the result, and returns its outcome.
func (c *Client) operate(ctx context.Context, e history.Event, call func(result *history.Event) error) history.Type {
	e.Type = history.Invoke
	if ctx.Err() != nil || !c.record(e) {
		return history.Info
	}
	result := e
	c.waits = e.F == history.Acquire
	err := call(&result)
	if c.lastErr = err; errors.Is(err, lock.ErrBroken) {
		c.abort(err)
	} else if errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) { // which would pass for a fault
		c.abort(fmt.Errorf("client %d could not make its %s: %w", c.id, e.F, err))
	}
	switch {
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

// leads reports whether the other clients are still waiting for this one's first try.
func (c *Client) leads() bool { return c.id == 0 && !isClosed(c.w.lead) }

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// follow lets the other clients start, if this is the one that they wait for.
func (c *Client) follow() {
	if c.id == 0 {
		c.w.closeLead()
	}
}

// supervise returns when the client has run, or has been ended and its lock does not return.
func (c *Client) supervise(ctx context.Context) error {
	ran := make(chan error, 1)
	go func() { ran <- c.run(ctx) }()
	<-c.ended
	if dead, _ := c.Condition(); dead { // nobody must wait for its steps
		for _, step := range c.w.spec.StepsFor(c.id) {
			if step.Name != "" {
				c.announce(ctx, faults.Event{After: step.Name})
			}
		}
	}
	select {
	case err := <-ran:
		return err
	case <-time.After(stopGrace):
		c.abandon()
		go c.Close() //nolint:errcheck // it may free the call, or block as that does
		return nil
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
	defer func() {
		closeErr := c.Close()
		if dead, _ := c.Condition(); !errors.Is(closeErr, lock.ErrHung) {
			err = cmp.Or(err, closeErr)
		} else if !dead { // the run ended it, and not a fault
			c.w.noteHang(closeErr, c.waits)
		}
	}()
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
		c.doing("waiting for client 0's first try")
		sleepUntil(ctx, c.w.lead)
	}
	c.serve(ctx)
	return c.err
}

// abandon ends the record of a client whose lock has not returned.
func (c *Client) abandon() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.pending; e != nil && !c.dead && !c.done {
		e.Type, e.Error = history.Info, "the run ended, and the call had not returned"
		c.w.recorder.Record(*e)
	}
	if c.done = true; c.dead {
		c.unfinished = ""
	}
}
