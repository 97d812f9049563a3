package faults

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// Nemesis applies faults as their triggers fire, one at a time.
type Nemesis struct {
	system   System
	board    *Board
	recorder *history.Recorder

	ctx    context.Context //nolint:containedctx // a fault outlives the client whose event set it off
	stop   context.CancelFunc
	timers sync.WaitGroup

	mu      sync.Mutex
	entries []*entry
	busy    time.Duration
}

type entry struct {
	Fault
	applied
	number        int
	target        Target
	fired, healed bool
	err           error
}

func (e *entry) String() string { return fmt.Sprintf("fault %d (%s)", e.number, e.Fault) }

// Arm makes each fault wait for its trigger, and applies those that have none.
// The faults must be of known kinds, on targets that allow them.
func Arm(ctx context.Context, list []Fault, system System, board *Board, recorder *history.Recorder) *Nemesis {
	n := &Nemesis{system: system, board: board, recorder: recorder}
	n.ctx, n.stop = context.WithCancel(ctx)
	for i, f := range list {
		e := &entry{Fault: f, number: i + 1}
		n.entries = append(n.entries, e)
		if f.When != nil {
			board.On(*f.When, func() { n.fire(e) })
		}
	}
	for _, e := range n.entries {
		if e.When == nil {
			n.fire(e)
		}
	}
	return n
}

func (n *Nemesis) fire(e *entry) {
	ok := n.act(e, e.Do, func() (err error) {
		e.fired = true
		e.applied, err = kinds[e.Do].apply(n.ctx, e.Fault, e.target)
		return err
	})
	switch {
	case !ok:
		return
	case e.Until != nil:
		// Healing goes first, so that one event can end one fault and begin the next.
		n.board.First(*e.Until, func() { n.heal(e) })
	case e.For > 0:
		n.timers.Go(func() {
			select {
			case <-time.After(e.For):
				n.heal(e)
			case <-n.ctx.Done():
			}
		})
	}
	if e.Name != "" {
		n.board.Announce(Event{Fault: e.Name})
	}
}

func (n *Nemesis) heal(e *entry) {
	ok := n.act(e, "heal", func() error {
		e.healed = true
		return e.heal(n.ctx)
	})
	if ok && e.Name != "" {
		n.board.Announce(Event{Healed: e.Name})
	}
}

// act brackets a change with two events. The first already counts the target's clients as touched,
// so that the history errs only toward a fault being longer than it was.
func (n *Nemesis) act(e *entry, f string, change func() error) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.ctx.Err() != nil {
		return false
	}
	start := time.Now()
	if !e.fired {
		e.target = n.system.Target(e.On)
		if kinds[e.Do].Needs == Promotable {
			e.target.Clients = nil // a promotion moves every client
		}
	}
	touched := n.system.Touched()
	if touched != nil && e.target.Clients != nil {
		touched = append(touched, e.target.Clients...)
		slices.Sort(touched)
		touched = slices.Compact(touched)
	} else {
		touched = nil
	}
	n.recorder.Nemesis(history.Nemesis{F: f, Value: e.On, Touched: touched, Degraded: n.system.Degraded()})
	e.err = change()
	n.recorder.Nemesis(history.Nemesis{F: f, Value: e.On, Touched: n.system.Touched(), Degraded: n.system.Degraded()})
	n.busy += time.Since(start)
	return e.err == nil
}

// Finish stops the nemesis and notes in the history, for each fault, its proof or why it has none.
// It returns the real time that applying faults took, which no time scale shortens.
func (n *Nemesis) Finish() time.Duration {
	n.mu.Lock() // let a change in progress complete
	n.stop()
	n.mu.Unlock()
	n.timers.Wait()

	n.mu.Lock()
	defer n.mu.Unlock()
	for _, e := range n.entries {
		f, text := e.verdict()
		n.recorder.Nemesis(history.Nemesis{F: f, Value: text})
	}
	return n.busy
}

func (e *entry) verdict() (note, text string) {
	if !e.fired {
		if e.When == nil {
			return history.Doubt, fmt.Sprintf("%s never fired", e)
		}
		return history.Doubt, fmt.Sprintf("%s never fired: the run ended before %s", e, e.When)
	}
	proof, err := "", e.err
	if err == nil {
		proof, err = e.proof()
	}
	switch {
	case errors.Is(err, ErrNoEffect):
		return history.Doubt, fmt.Sprintf("%s %v", e, err)
	case err != nil:
		return history.Void, fmt.Sprintf("%s failed: %v", e, err)
	case e.Until != nil && !e.healed:
		return history.Doubt, fmt.Sprintf("%s never healed: the run ended before %s", e, e.Until)
	}
	return history.Effect, fmt.Sprintf("%s: %s", e, proof)
}
