package regsearch

import (
	"cmp"
	"slices"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// state is one way that things can stand.
type state struct {
	// owed are the operations in flight that must still take effect, and usable those that still may.
	// A write is no longer owed once another has taken effect, since it can have gone just before that one, unseen.
	owed, usable mask
	value        history.Value
	spent        *spent
}

// covers reports whether s can do all that other can.
func (s *state) covers(other *state) bool {
	return s.value == other.value && s.owed.within(other.owed) && other.usable.within(s.usable) &&
		(s.spent == other.spent || s.spent.within(other.spent))
}

func covered(states []state, s *state) bool {
	for i := range states {
		if states[i].covers(s) {
			return true
		}
	}
	return false
}

// walk carries states through the events.
type walk struct {
	*Search
	states []state
	// width is the most states that are carried. exact says that none has been dropped for lack of it.
	width int
	exact bool
	// only, if set, makes all other operations optional, and lets an unknown one take effect any number of times.
	only map[*operation]bool

	inFlight []*operation
	writes   mask
	// sooner gives, by slot, the operations in flight that make the same change and return earlier.
	sooner [slots]mask
	// enables gives, by slot, the reads and cas in flight that need the value which it leaves.
	enables [slots]mask

	// The state of one return's search.
	returning *operation
	// frugal leaves the unknown operations alone.
	frugal     bool
	seen, next []state
}

func (w *walk) restore(c checkpoint) {
	w.inFlight, w.writes, w.states, w.exact = w.inFlight[:0], mask{}, append(w.states[:0], c.states...), c.exact
	for _, op := range c.inFlight {
		w.track(op)
	}
}

func (w *walk) track(op *operation) {
	w.sooner[op.slot], w.enables[op.slot] = mask{}, mask{}
	for _, other := range w.inFlight {
		if !other.blind && other.from == op.to {
			w.enables[op.slot] = w.enables[op.slot].with(other.slot)
		}
		if !op.blind && op.from == other.to {
			w.enables[other.slot] = w.enables[other.slot].with(op.slot)
		}
		switch {
		case other.change != op.change:
		case other.returned < op.returned:
			w.sooner[op.slot] = w.sooner[op.slot].with(other.slot)
		default:
			w.sooner[other.slot] = w.sooner[other.slot].with(op.slot)
		}
	}
	if w.inFlight = append(w.inFlight, op); op.blind {
		w.writes = w.writes.with(op.slot)
	}
}

func (w *walk) forget(op *operation) {
	w.inFlight, w.writes = slices.DeleteFunc(w.inFlight, func(o *operation) bool { return o == op }), w.writes.without(op.slot)
	for _, other := range w.inFlight {
		if other.change == op.change {
			w.sooner[other.slot] = w.sooner[other.slot].without(op.slot)
		}
		if other.to == op.from {
			w.enables[other.slot] = w.enables[other.slot].without(op.slot)
		}
	}
}

func (w *walk) step(at int) {
	if e := w.events[at]; e < 0 {
		w.call(&w.ops[^e])
	} else {
		w.settle(&w.ops[e])
		w.forget(&w.ops[e])
	}
}

func (w *walk) call(op *operation) {
	w.track(op)
	required := w.only == nil || w.only[op]
	for i := range w.states {
		s := &w.states[i]
		if required && (!op.isRead() || s.value != op.to) {
			s.owed = s.owed.with(op.slot)
		}
		if !op.isRead() {
			s.usable = s.usable.with(op.slot)
		}
	}
}

// settle replaces the states with those in which op is done with. It tries the shortest runs of operations first,
// and ends each run with op: whatever might follow is still in flight, and can wait.
func (w *walk) settle(op *operation) {
	w.returning, w.frugal = op, w.width == narrow && len(w.unknown.classes) > 0
	if w.search(); w.frugal && len(w.next) > 0 {
		w.exact = false
	} else if w.frugal {
		w.frugal = false
		w.search()
	}
	if len(w.next) > w.width {
		slices.SortStableFunc(w.next, func(a, b state) int { return cmp.Compare(a.cost(), b.cost()) })
		w.next, w.exact = w.next[:w.width], false
	}
	w.states, w.next = w.next, w.states
}

func (w *walk) search() {
	op := w.returning
	w.seen, w.next = w.seen[:0], w.next[:0]
	for _, s := range w.states {
		if !s.owed.has(op.slot) {
			w.keep(s)
		}
		if s.owed.or(s.usable).has(op.slot) {
			w.seen = append(w.seen, s)
		}
	}
	for i := 0; i < len(w.seen); i++ {
		if i >= 4*w.width && (len(w.next) > 0 || i >= 32*w.width) || w.stopped.Load() {
			w.exact = false
			break
		}
		w.expand(w.seen[i])
	}
}

// cost ranks states when not all can be carried. An unknown operation is dear, since its loss may be felt far ahead.
func (s *state) cost() int { return 64*s.spent.len() + 2*s.owed.count() - s.usable.count() }

func (w *walk) expand(s state) {
	for _, op := range w.inFlight {
		switch {
		case op.isRead() && !s.owed.has(op.slot), !op.isRead() && !s.usable.has(op.slot):
			continue
		case !op.blind:
			// Only a write of what it needs can help it, and those that succeeded are tried in their own turn.
			if len(w.unknown.writes) > 0 && !w.frugal {
				w.tryUnknown(s, w.unknown.classes[change{history.Nil, op.from, true}])
			}
			if op.from != s.value {
				continue
			}
		case op.blind && op != w.returning && !w.enables[op.slot].meets(s.owed.or(s.usable)) && (w.frugal || len(w.unknown.casFrom[op.to]) == 0):
			continue // nothing would see it
		}
		// Of two that make the same change, the one due sooner goes first, unless only the other has to go at all.
		twins := w.sooner[op.slot].and(s.usable)
		if !op.blind && s.owed.has(op.slot) {
			twins = twins.and(s.owed)
		}
		if twins == (mask{}) {
			t := s
			t.owed, t.usable = t.owed.without(op.slot), t.usable.without(op.slot)
			w.reach(t, op.change)
		}
	}
	if w.frugal {
		return
	}
	for _, k := range w.unknown.bridges {
		w.tryUnknown(s, k)
	}
	for _, k := range w.unknown.casFrom[s.value] {
		w.tryUnknown(s, k)
	}
}

func (w *walk) tryUnknown(s state, k *class) {
	// Writing the value that is there does nothing but hide other writes.
	if k == nil || k.to == s.value && !s.owed.meets(w.writes) || k.calls[0] > w.returning.Return {
		return
	}
	for _, op := range w.inFlight { // one that succeeded does as well, and will not keep
		if op.change == k.change && s.usable.has(op.slot) {
			return
		}
	}
	if w.only == nil {
		n := s.spent.count(k)
		if n == len(k.calls) || k.calls[n] > w.returning.Return {
			return
		}
		s.spent = &spent{k, n + 1, s.spent.len() + 1, s.spent}
	}
	w.reach(s, k.change)
}

// reach makes a change to s, and files the result.
func (w *walk) reach(s state, c change) {
	if s.value = c.to; c.blind {
		s.owed = s.owed.andNot(w.writes)
	}
	for _, op := range w.inFlight {
		if op.to == c.to && op.isRead() {
			s.owed = s.owed.without(op.slot)
		}
	}
	if !s.owed.or(s.usable).has(w.returning.slot) {
		w.keep(s)
	} else if !covered(w.seen, &s) {
		w.seen = append(w.seen, s)
	}
}

func (w *walk) keep(s state) {
	if s.usable = s.usable.without(w.returning.slot); covered(w.next, &s) {
		return
	}
	kept := w.next[:0]
	for i := range w.next {
		if !s.covers(&w.next[i]) {
			kept = append(kept, w.next[i])
		}
	}
	w.next = append(kept, s) //nolint:gocritic // kept is w.next, filtered in place
}
