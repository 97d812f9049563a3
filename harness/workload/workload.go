// Package workload takes each client through its steps, against the resources that the lock guards,
// and records what it sees.
package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chaoslock/chaoslock/checkers/history"
	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/scenario"
)

const (
	// key is the one in the history.
	key = "sku:1"
	// stopGrace is how long a lock has to return once its context has ended and its links are cut.
	stopGrace = 2 * time.Second
)

// ErrNoToken ends a run whose resource checks fencing tokens, and whose lock gives none.
var ErrNoToken = errors.New("fencing needs a lock that gives tokens")

var (
	errIdle   = errors.New("the run ended, since nothing more was happening")
	errFailed = errors.New("the run ended, since a step failed")
)

// Workload is one trial's clients and what they share.
type Workload struct {
	spec       scenario.Workload
	clients    []*Client
	recorder   *history.Recorder
	board      *faults.Board
	downstream *Downstream
	stock      *stock

	// key is the one that the lock is given.
	key   string
	lease time.Duration
	fair  bool
	stop  context.CancelCauseFunc
	// retry is the pause between tries at the lock.
	retry time.Duration
	// events holds a channel for each wait's trigger.
	events map[*faults.Trigger]<-chan struct{}
	// lead closes when the other clients may follow client 0.
	lead      chan struct{}
	closeLead func()
	// steps counts finished steps, as the sign of progress.
	steps atomic.Int64

	mu      sync.Mutex
	outcome Outcome
}

// Outcome is what the history does not spell out.
type Outcome struct {
	// Failed is the step whose `else: stop` ended the run, or nil.
	Failed *scenario.Step
	// Acquired names the acquire steps that succeeded, of those that have names.
	Acquired []string
	// Validity and Token say that some grant came with one, and Tokenless that some came without.
	Validity, Token, Tokenless bool
	// Hung is a driver that left a request unanswered.
	Hung error
	// HungWaiting says that the request was an acquire.
	HungWaiting bool
}

// Granted reports whether anyone got the lock.
func (o Outcome) Granted() bool { return o.Token || o.Tokenless }

// New prepares a scaled scenario's workload. Call it before anything is announced on the board.
// The lock is given its keys with the prefix, which keeps apart trials that share servers.
func New(s scenario.Scenario, prefix string, clients []*Client, downstream *Downstream, board *faults.Board, recorder *history.Recorder) *Workload {
	w := &Workload{
		spec: s.Workload, clients: clients, recorder: recorder, board: board, downstream: downstream,
		key: prefix + key, lease: s.Lock.Lease, fair: s.Lock.Fair,
		stock: &stock{left: s.Workload.Stock, fencing: s.Workload.Fencing},
		// Often enough to find any opening, but not so often that a crowd's polling swamps the host.
		retry:  max(min(s.Lock.Lease/20, s.Margin()/5), time.Duration(len(clients))*500*time.Microsecond),
		events: map[*faults.Trigger]<-chan struct{}{},
		lead:   make(chan struct{}),
	}
	w.closeLead = sync.OnceFunc(func() { close(w.lead) })
	if w.spec.Start == scenario.Together {
		w.closeLead()
	}
	for _, c := range clients {
		c.join(w)
		for _, step := range w.spec.StepsFor(c.id) {
			if step.Until != nil && w.events[step.Until] == nil {
				w.events[step.Until] = board.On(*step.Until, nil)
			}
		}
	}
	return w
}

// Run returns when every client is done, when ctx ends, or when no step has finished for as long as patience.
// It closes the clients, and ends the history with a read of the stock. An error is ErrNoToken, a lock that panicked, or a driver that failed.
func (w *Workload) Run(ctx context.Context, patience time.Duration) (Outcome, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w.stop = stop
	results := make(chan error, len(w.clients))
	for _, c := range w.clients {
		go func() { results <- c.supervise(ctx) }()
	}

	var failure error
	const looks = 20
	look := time.NewTicker(patience / looks)
	defer look.Stop()
	stopping, seen, idleLooks := ctx.Done(), int64(0), 0
	for running := len(w.clients); running > 0; {
		select {
		case err := <-results:
			if running--; err != nil {
				failure = cmp.Or(failure, err)
				stop(err)
			}
		case <-look.C:
			if steps := w.steps.Load(); steps != seen {
				seen, idleLooks = steps, 0
			} else if idleLooks++; idleLooks >= looks {
				stop(errIdle)
			}
		case <-stopping:
			stopping = nil
			for _, c := range w.clients {
				_ = c.sever(context.WithoutCancel(ctx)) // not every client library gives up a read when its context ends
			}
		}
	}
	if !errors.Is(context.Cause(ctx), errFailed) {
		w.noteUnfinished()
	}
	w.recorder.Record(history.Event{Process: history.Auditor, Type: history.Invoke, F: history.Read, Key: key})
	w.recorder.Record(history.Event{Process: history.Auditor, Type: history.OK, F: history.Read, Key: key, Value: new(w.stock.audit())})
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.outcome, failure
}

func (w *Workload) noteGrant(step string, g lock.Grant) {
	w.mu.Lock()
	defer w.mu.Unlock()
	o := &w.outcome
	if step != "" && !slices.Contains(o.Acquired, step) {
		o.Acquired = append(o.Acquired, step)
	}
	o.Validity, o.Token, o.Tokenless = o.Validity || !g.ValidUntil.IsZero(), o.Token || g.Token != 0, o.Tokenless || g.Token == 0
}

func (w *Workload) noteHang(err error, waiting bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.outcome.Hung == nil || !waiting {
		w.outcome.Hung, w.outcome.HungWaiting = err, waiting
	}
}

func (w *Workload) stopAt(step scenario.Step, text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.outcome.Failed == nil {
		w.outcome.Failed = &step
		w.stop(errFailed)
		w.recorder.Nemesis(history.Nemesis{F: history.Doubt, Value: text})
	}
}

func (w *Workload) noteUnfinished() {
	const most = 3
	n := 0
	for _, c := range w.clients {
		c.mu.Lock()
		unfinished := c.unfinished
		c.mu.Unlock()
		if unfinished == "" {
			continue
		}
		if n++; n <= most {
			w.recorder.Nemesis(history.Nemesis{F: history.Doubt, Value: fmt.Sprintf("client %d was still %s when the run ended", c.id, unfinished)})
		}
	}
	if n > most {
		w.recorder.Nemesis(history.Nemesis{F: history.Doubt, Value: fmt.Sprintf("%d more clients had not finished", n-most)})
	}
}
