// Package regsearch decides whether a register's history is linearizable when values are written more than once.
//
// That is NP-complete, so this is a search. It moves through the history, carrying from each return to the next the
// states that the register may be in. It puts each operation off until it returns, and drops a state when another
// can do all that it can. At first it carries only a few; where none survives, it goes back and carries more.
package regsearch

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/chaoslock/chaoslock/checkers/history"
)

const (
	// narrow is how many states are carried while all goes well.
	narrow = 2
	// window is how many events lie between two checkpoints.
	window = 32
)

// Search is one register's history.
type Search struct {
	ops []operation
	// events are the calls and returns of ops, in order. A return is its operation's index; a call is the complement.
	events  []int32
	unknown unknowns
	// firstWritten is when each value can first be there.
	firstWritten map[history.Value]int64
	stopped      *atomic.Bool
}

// operation is one that succeeded.
type operation struct {
	*history.Op
	change
	// slot is its bit in a mask while it is in flight. called and returned are its places in events.
	slot             int
	called, returned int
}

// change is what an operation does. A read changes its value to itself.
type change struct {
	from, to history.Value
	blind    bool
}

func changeOf(op *history.Op) change {
	switch op.F {
	case history.Write:
		return change{history.Nil, op.Value, true}
	case history.CAS:
		return change{op.Old, op.Value, false}
	}
	return change{op.Value, op.Value, false}
}

func (c change) isRead() bool { return !c.blind && c.from == c.to }

// New takes the reads that succeeded, and the writes and cas that did not fail, in order of their calls.
// It reports false if more are in flight at once than it can track. The search gives up once stopped is set.
func New(ops []*history.Op, stopped *atomic.Bool) (*Search, bool) {
	s := &Search{stopped: stopped, ops: make([]operation, 0, len(ops)), firstWritten: map[history.Value]int64{history.Nil: history.None}}
	for _, op := range ops {
		c := changeOf(op)
		if _, seen := s.firstWritten[c.to]; !seen && !c.isRead() {
			s.firstWritten[c.to] = op.Call
		}
		if op.Outcome == history.OK {
			s.ops = append(s.ops, operation{Op: op, change: c})
		} else if !c.isRead() {
			s.unknown.add(c, op.Call)
		}
	}
	s.unknown.findBridges()

	returns := make([]int32, len(s.ops))
	for i := range returns {
		returns[i] = int32(i)
	}
	slices.SortFunc(returns, func(a, b int32) int { return cmp.Or(cmp.Compare(s.ops[a].Return, s.ops[b].Return), cmp.Compare(a, b)) })
	s.events = make([]int32, 0, 2*len(s.ops))
	var inFlight mask
	next := 0
	for _, r := range returns {
		for ; next < len(s.ops) && s.ops[next].Call <= s.ops[r].Return; next++ {
			op := &s.ops[next]
			if op.slot, op.called = inFlight.firstClear(), len(s.events); op.slot == slots {
				return nil, false
			}
			inFlight, s.events = inFlight.with(op.slot), append(s.events, ^int32(next))
		}
		s.ops[r].returned = len(s.events)
		inFlight, s.events = inFlight.without(s.ops[r].slot), append(s.events, r)
	}
	return s, true
}

type checkpoint struct {
	inFlight []*operation
	states   []state
	exact    bool
}

// Run returns nil if the history is linearizable, or if it was stopped.
// Otherwise it returns a read or cas that no order allows, and the few operations that stand in its way.
func (s *Search) Run() (stuck *history.Op, context []*history.Op) {
	w := &walk{Search: s, states: []state{{value: history.Nil}}, width: narrow, exact: true}
	var checkpoints []checkpoint
	// barrier is the furthest event at which no state survived, and tries counts the attempts to pass it.
	barrier, tries := 0, 0
	for at := 0; at < len(s.events) && !s.stopped.Load(); {
		if at%window == 0 {
			checkpoints = append(checkpoints[:at/window], checkpoint{slices.Clone(w.inFlight), slices.Clone(w.states), w.exact})
		}
		if w.step(at); len(w.states) > 0 {
			if at++; tries > 0 && at > barrier+window {
				tries, w.width = 0, narrow
			}
			continue
		}
		if s.stopped.Load() {
			break
		}
		if w.exact {
			return s.explain(at)
		}
		if barrier, tries = max(barrier, at), tries+1; tries > 2 {
			if owed := s.refute(barrier, w.width); owed != nil {
				return s.witness(owed, w.width)
			}
		}
		back := max(at/window-1<<min(tries-1, 30), 0)
		w.restore(checkpoints[back])
		at, w.width = back*window, min(w.width*4, 1<<40)
	}
	return nil, nil
}
