package faults

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// Nemesis applies faults as their triggers fire, one at a time.
type Nemesis struct {
	system   System
	board    *Board
	recorder *history.Recorder

	ctx    context.Context // a fault outlives the client whose event set it off
	stop   context.CancelFunc
	timers sync.WaitGroup

	mu      sync.Mutex
	entries []*entry
	summary Summary
}

// entry is one firing of a fault.
type entry struct {
	Fault
	applied
	number, round int
	target        Target
	// what is the target in words.
	what          string
	fired, healed bool
	healing       atomic.Bool
	err           error
}

func (e *entry) String() string {
	if e.Times > 1 {
		return fmt.Sprintf("fault %d (%s, %d of %d)", e.number, e.Fault, e.round, e.Times)
	}
	return fmt.Sprintf("fault %d (%s)", e.number, e.Fault)
}

// Arm makes each fault wait for its trigger, and applies those that have none.
// The faults must be of known kinds, on targets that they suit.
func Arm(ctx context.Context, list []Fault, system System, board *Board, recorder *history.Recorder) *Nemesis {
	n := &Nemesis{system: system, board: board, recorder: recorder}
	n.ctx, n.stop = context.WithCancel(ctx)
	var standing []*entry
	for i, f := range list {
		if e := n.arm(f, i+1, 1); f.When == nil && f.At == 0 {
			standing = append(standing, e)
		}
	}
	for _, e := range standing {
		n.fire(e, Event{})
	}
	return n
}

func (n *Nemesis) arm(f Fault, number, round int) *entry {
	e := &entry{Fault: f, number: number, round: round}
	watch := func() { n.board.On(*f.When, func(cause Event) { n.fire(e, cause) }) }
	n.mu.Lock()
	defer n.mu.Unlock()
	switch n.entries = append(n.entries, e); {
	case f.At > 0 && f.When == nil:
		n.after(f.At, func() { n.fire(e, Event{}) })
	case f.At > 0 && round == 1:
		n.after(f.At, watch)
	case f.When != nil:
		watch()
	}
	return e
}

func (n *Nemesis) fire(e *entry, cause Event) {
	ok := n.act(func() (err error) {
		e.fired, e.what = true, e.targets()
		if m := cause.Message; m != nil {
			message := fmt.Sprintf("%s, between client %d and %s", m, cause.Client, cause.Server)
			if e.what += ", at " + message; len(e.On) == 0 {
				e.what, e.target = message, Target{Message: m, Clients: []string{strconv.Itoa(cause.Client)}}
				e.target.Members = []string{fmt.Sprint("client-", cause.Client), cause.Server}
			}
		}
		if len(e.On) > 0 {
			if e.target, err = n.system.Target(n.ctx, e.Fault); err != nil {
				return err
			}
		}
		defer n.bracket(e, e.Do)()
		if e.applied, err = kinds[e.Do].apply(n.ctx, e.Fault, e.target); err == nil {
			n.scheduleHealing(e)
		}
		return err
	}, e)
	if ok && !e.Heals() && e.lasts == 0 {
		n.again(e)
	}
	if ok && e.Name != "" {
		n.board.Announce(Event{Fault: e.Name})
	}
}

func (n *Nemesis) scheduleHealing(e *entry) {
	if e.Until != nil {
		// Healing goes first, so that one event can end one fault and begin the next.
		n.board.first(*e.Until, func(Event) { n.heal(e) })
	}
	if lasts := cmp.Or(e.lasts, e.For); lasts > 0 {
		n.after(lasts, func() { n.heal(e) })
	}
}

// after runs f later, unless the nemesis stops first. The caller holds n.mu.
func (n *Nemesis) after(d time.Duration, f func()) {
	n.timers.Go(func() {
		select {
		case <-time.After(d):
			f()
		case <-n.ctx.Done():
		}
	})
}

func (n *Nemesis) heal(e *entry) {
	if e.healing.Swap(true) { // by the other of For and Until
		return
	}
	ok := n.act(func() error {
		defer n.bracket(e, history.Heal)()
		e.healed = true
		err := e.heal(n.ctx)
		if e.lingers != nil && e.lingers() > 0 {
			n.after(e.lingers(), func() { n.act(func() error { n.bracket(e, history.Clear)(); return nil }, e) })
		}
		return err
	}, e)
	if ok {
		n.again(e)
	}
	if ok && e.Name != "" {
		n.board.Announce(Event{Healed: e.Name})
	}
}

func (n *Nemesis) again(e *entry) {
	if e.round < e.Times {
		n.arm(e.Fault, e.number, e.round+1)
	}
}

func (n *Nemesis) act(change func() error, e *entry) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.ctx.Err() != nil {
		return false
	}
	start := time.Now()
	e.err = change()
	n.summary.Busy += time.Since(start)
	return e.err == nil
}

// bracket records a change with one event now and one when done is called. The first already counts the target's
// clients as touched, so that the history errs only toward a fault being longer than it was.
func (n *Nemesis) bracket(e *entry, f string) (done func()) {
	before := n.system.State()
	if before.Touched != nil && e.target.Clients != nil {
		before.Touched = slices.Compact(slices.Sorted(slices.Values(slices.Concat(before.Touched, e.target.Clients))))
		before.Touched = append([]string{}, before.Touched...)
	} else {
		before.Touched = nil
	}
	before.CutOff = nil
	// A reset that is not to heal cuts only the connections that are open.
	firing := history.Firing{Fault: e.number, On: e.target.Members, Lasts: e.CanHeal() && (e.Do != "reset" || e.Heals()), LosesData: e.LoseData}
	n.recorder.Nemesis(history.Nemesis{F: f, Value: e.what, Firing: firing, State: before})
	return func() {
		n.recorder.Nemesis(history.Nemesis{F: f, Value: e.what, Firing: firing, State: n.system.State()})
	}
}

// Summary is what came of a list of faults.
type Summary struct {
	// Busy is the real time that applying them took, which no time scale shortens.
	Busy time.Duration
	// Unfired counts those whose moment to begin or to heal never came, and Idle those that had nothing to act on. Each has left one doubt.
	Unfired, Idle int
}

// Finish stops the nemesis and notes in the history, for each fault, its proof or why it has none.
func (n *Nemesis) Finish() Summary {
	n.mu.Lock() // let a change in progress complete
	n.stop()
	n.mu.Unlock()
	n.timers.Wait()

	n.mu.Lock()
	defer n.mu.Unlock()
	slices.SortStableFunc(n.entries, func(a, b *entry) int { return a.number - b.number })
	for _, e := range n.entries {
		f, text := n.verdict(e)
		n.recorder.Nemesis(history.Nemesis{F: f, Value: text})
	}
	return n.summary
}

func (n *Nemesis) verdict(e *entry) (note, text string) {
	if !e.fired {
		if n.summary.Unfired++; e.When == nil {
			return history.Doubt, fmt.Sprintf("%s never fired: the run ended first", e)
		}
		return history.Doubt, fmt.Sprintf("%s never fired: the run ended before %s%s", e, e.When, n.board.instead(*e.When))
	}
	proof, err := "", e.err
	if err == nil {
		proof, err = e.proof()
	}
	switch {
	case errors.Is(err, ErrNoEffect):
		n.summary.Idle++
		return history.Doubt, fmt.Sprintf("%s %v", e, err)
	case err != nil:
		return history.Void, fmt.Sprintf("%s failed: %v", e, err)
	case e.Until != nil && !e.healed:
		n.summary.Unfired++
		return history.Doubt, fmt.Sprintf("%s never healed: the run ended before %s%s", e, e.Until, n.board.instead(*e.Until))
	case e.round < e.Times && (e.Heals() || e.lasts > 0) && !e.healed:
		return history.Doubt, fmt.Sprintf("%s was still in force when the run ended", e)
	}
	return history.Effect, fmt.Sprintf("%s: %s", e, proof)
}
