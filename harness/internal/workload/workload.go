// Package workload takes each client through its steps, against the resources that the lock guards,
// and records what it sees.
package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chaoslock/chaoslock/checkers/history"
	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/harness/scenario"
)

// stopGrace is how long a lock has to return once its context has ended and its links are cut.
const stopGrace = 2 * time.Second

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
	database   *Database
	// auditor is the harness's own way to the guarded data, and for data in memory everyone's.
	auditor resource

	prefix string
	scale  float64
	lease  time.Duration
	fair   bool
	seed   uint64
	stop   context.CancelCauseFunc
	// retry is the pause between tries at the lock.
	retry time.Duration
	// events holds a channel for each wait's trigger.
	events map[*faults.Trigger]<-chan struct{}
	// lead closes when the other clients may follow client 0.
	lead      chan struct{}
	closeLead func()
	// steps counts finished steps, as the sign of progress.
	steps atomic.Int64
	// waiting counts the clients that are in an acquire.
	waiting atomic.Int64
	counts  counts

	// queue holds the orders that have arrived. closed closes when no more will.
	queue     chan order
	closed    chan struct{}
	peakQueue int

	mu      sync.Mutex
	outcome Outcome
	// touched has the keys to audit, with how often each job was done.
	touched               map[string]int64
	lockWaits, queueWaits []time.Duration
}

// Outcome is what the history does not spell out.
type Outcome struct {
	// Failed is the step whose `else: stop` ended the run, or nil.
	Failed *scenario.Step
	// Validity and Token say that some grant came with one, and Tokenless that some came without.
	Validity, Token, Tokenless bool
	Work                       result.Work
	// Blind is the longest from the call of a try that failed to the return of the next. A shorter opening may have been missed.
	Blind time.Duration
	// Hung is a driver that left a request unanswered.
	Hung error
	// HungWaiting says that the request was an acquire.
	HungWaiting bool
}

// Granted reports whether anyone got the lock.
func (o Outcome) Granted() bool { return o.Token || o.Tokenless }

// Stage is what a workload runs on.
type Stage struct {
	Clients    []*Client
	Downstream *Downstream
	// Database is nil for data in memory.
	Database *Database
	Board    *faults.Board
	Recorder *history.Recorder
	// Prefix goes before each key that the lock is given. It keeps apart trials that share servers.
	Prefix string
	// Scale is what the scenario's durations have been divided by.
	Scale float64
}

// New prepares a scaled scenario's workload. Call it before anything is announced on the board.
func New(s scenario.Scenario, stage Stage) *Workload {
	clients, board := stage.Clients, stage.Board
	w := &Workload{
		spec: s.Workload, clients: clients, recorder: stage.Recorder, board: board, downstream: stage.Downstream, database: stage.Database,
		prefix: stage.Prefix, scale: stage.Scale, lease: s.Lock.Lease, fair: s.Lock.Fair, seed: uint64(s.Seed),
		auditor: &memory{stock: s.Workload.Stock, fencing: s.Workload.Fencing, items: map[string]*item{}},
		retry:   min(s.Lock.Lease/20, s.Margin()/5), // often enough to find any opening
		events:  map[*faults.Trigger]<-chan struct{}{}, touched: map[string]int64{},
		lead: make(chan struct{}), closed: make(chan struct{}),
	}
	if w.database != nil {
		w.auditor = &session{Database: w.database, pool: w.database.admin}
	}
	if a := w.spec.Arrivals; a != nil {
		w.queue = make(chan order, a.For/max(a.Every, 1))
	} else if w.spec.Kind == scenario.Job { // each is due, whether or not anyone lives to start it
		for round := range w.spec.Rounds {
			w.touch(jobKey(round))
		}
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
// It closes the clients, and ends the history with the guarded data's final state. An error is ErrNoToken, a lock that panicked, or a driver that failed.
func (w *Workload) Run(ctx context.Context, patience time.Duration) (Outcome, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w.stop = stop
	start, results := time.Now(), make(chan error, len(w.clients))
	running := len(w.clients)
	if w.queue != nil { // orders go on arriving even if every worker has died
		running++
		go func() {
			w.arrive(ctx)
			results <- nil
		}()
	}
	for _, c := range w.clients {
		go func() { results <- c.supervise(ctx) }()
	}

	var failure error
	const looks = 20
	look := time.NewTicker(patience / looks)
	defer look.Stop()
	stopping, seen, idleLooks := ctx.Done(), int64(0), 0
	for running > 0 {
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
	took := time.Since(start)
	if !errors.Is(context.Cause(ctx), errFailed) {
		w.noteUnfinished()
	}
	failure = cmp.Or(failure, w.audit(ctx))
	w.mu.Lock()
	defer w.mu.Unlock()
	w.outcome.Work = w.measure(took)
	return w.outcome, failure
}

func (w *Workload) noteGrant(g lock.Grant) {
	w.mu.Lock()
	defer w.mu.Unlock()
	o := &w.outcome
	o.Validity, o.Token, o.Tokenless = o.Validity || !g.ValidUntil.IsZero(), o.Token || g.Token != 0, o.Tokenless || g.Token == 0
}

func (w *Workload) noteBlind(d time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.outcome.Blind = max(w.outcome.Blind, d)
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
