package regsearch

import (
	"slices"

	"github.com/chaoslock/chaoslock/checkers/history"
)

const (
	// witnessWidth bounds the work spent on a witness when the verdict is already known.
	witnessWidth = 128
	maxContext   = 6
)

// refute looks for a few operations that cannot all fit with the one that returns at that event, whatever went before
// them and even if every other operation is optional. It returns them, that one first, or nil. More width allows more work.
func (s *Search) refute(at, width int) []*operation {
	stuck := &s.ops[s.events[at]]
	if s.refuted([]*operation{stuck}, width) {
		return []*operation{stuck}
	}
	for n := 1; n <= width/2 && !s.stopped.Load(); n *= 2 {
		// First the latest that were over before it began, which are few however many clients there are.
		before, all := []*operation{stuck}, []*operation{stuck}
		for i := stuck.called - 1; i >= 0 && len(before) <= n; i-- {
			if e := s.events[i]; e < 0 && s.ops[^e].returned < stuck.called {
				before = append(before, &s.ops[^e])
			}
		}
		for i := at - 1; i >= 0 && len(all) <= 2*n; i-- {
			if e := s.events[i]; e >= 0 {
				all = append(all, &s.ops[e])
			}
		}
		for _, owed := range [][]*operation{before, all} {
			if s.refuted(owed, width) {
				return owed
			}
		}
		if len(all) <= 2*n {
			break
		}
	}
	return nil
}

// refuted reports whether the operations certainly cannot all fit. The first must be the last to return.
func (s *Search) refuted(owed []*operation, width int) bool {
	w := &walk{Search: s, width: 8 * width, exact: true, only: map[*operation]bool{}}
	from, to := owed[0].called, owed[0].returned
	for _, op := range owed {
		w.only[op], from = true, min(from, op.called)
	}
	// Start with all that is in flight still usable, and with any value that matters and can have been written.
	var start state
	index := int(^s.events[from])
	for i, left := index-1, 2*index-from; left > 0; i-- {
		if op := &s.ops[i]; op.returned > from {
			if w.track(op); !op.isRead() {
				start.usable = start.usable.with(op.slot)
			}
			left--
		}
	}
	values := []history.Value{history.Nil}
	for _, op := range w.inFlight {
		values = append(values, op.from)
	}
	for _, e := range s.events[from:to] {
		values = append(values, s.ops[max(e, ^e)].from)
	}
	for value := range s.unknown.casFrom {
		values = append(values, value)
	}
	slices.Sort(values)
	for _, start.value = range slices.Compact(values) {
		if first, written := s.firstWritten[start.value]; written && first <= s.ops[index].Call {
			w.states = append(w.states, start)
		}
	}
	for at := from; at <= to && len(w.states) > 0 && w.exact; at++ {
		w.step(at)
	}
	return len(w.states) == 0 && w.exact
}

// witness drops each operation that the refutation holds without.
func (s *Search) witness(owed []*operation, width int) (stuck *history.Op, context []*history.Op) {
	for size := len(owed) / 2; size > 0; size /= 2 {
		for end := len(owed); end > 1; end -= size {
			if fewer := slices.Concat(owed[:max(end-size, 1)], owed[end:]); s.refuted(fewer, width) {
				owed = fewer
			}
		}
	}
	for _, op := range owed[1:] {
		context = append(context, op.Op)
	}
	return owed[0].Op, context
}

// explain finds a witness for a failure that is already certain. Failing that, it gives the operations that came last.
func (s *Search) explain(at int) (stuck *history.Op, context []*history.Op) {
	if owed := s.refute(at, witnessWidth); owed != nil {
		return s.witness(owed, witnessWidth)
	}
	for i := at - 1; i >= 0 && len(context) < maxContext; i-- {
		if e := s.events[i]; e >= 0 {
			context = append(context, s.ops[e].Op)
		}
	}
	return s.ops[s.events[at]].Op, context
}
