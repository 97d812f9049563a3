package checkers

import (
	"iter"
	"slices"
	"sort"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// states are the faults' events. Each describes the system until the next.
type states struct {
	events []history.Nemesis
	// skew is how far an event's time may be wrong.
	skew   int64
	pauses bool
}

func newStates(h *history.History) states {
	t := states{skew: int64(h.Skew)}
	events := slices.DeleteFunc(slices.Clone(h.Nemesis), history.Nemesis.IsNote)
	ends := func(n history.Nemesis) bool { return isBare(n) && (n.F == history.Heal || n.F == history.Clear) }
	calm := history.State{Touched: []string{}}
	before := calm
	for i, n := range events {
		if ends(n) {
			n.State = calm
		}
		t.events, t.pauses = append(t.events, n), t.pauses || len(n.Paused) > 0
		if isBare(n) && (i+1 == len(events) || !ends(events[i+1])) { // it took an instant
			n.State = before
			t.events = append(t.events, n)
		}
		before = n.State
	}
	return t
}

// isBare reports whether an event tells only what was done, and when.
func isBare(n history.Nemesis) bool {
	return n.Fault == 0 && !n.Lasts && !n.Degraded && n.Touched == nil && n.CutOff == nil && n.Paused == nil
}

type span struct{ from, to int64 }

// during yields each event in force at some time in the span, with the part of the span that it covers.
func (t states) during(within span) iter.Seq2[history.Nemesis, span] {
	return func(yield func(history.Nemesis, span) bool) {
		events := t.events
		first := sort.Search(len(events), func(i int) bool { return events[i].Time+t.skew >= within.from })
		for i := max(first-1, 0); i < len(events) && events[i].Time-t.skew <= within.to; i++ {
			part := span{max(events[i].Time-t.skew, within.from), within.to}
			if i+1 < len(events) {
				part.to = min(part.to, events[i+1].Time+t.skew)
			}
			if !yield(events[i], part) {
				return
			}
		}
	}
}

// firstTouch returns when a fault first acts on the process within the span, or history.Never.
func (t states) firstTouch(process string, within span) int64 {
	for n, part := range t.during(within) {
		if n.Touches(process) {
			return part.from
		}
	}
	return history.Never
}

// ever reports whether any event in force during the span passes the test.
func (t states) ever(within span, test func(history.Nemesis) bool) bool {
	for n := range t.during(within) {
		if test(n) {
			return true
		}
	}
	return false
}

// hitServers reports whether a fault that touches every client began within the span. It may have lost the lock by itself.
func (t states) hitServers(within span) bool {
	return t.ever(within, func(n history.Nemesis) bool { return n.Time >= within.from && n.Touched == nil })
}

// calm reports whether the process could reach a quorum, untouched, for the whole span.
func (t states) calm(process string, within span) bool {
	return !t.ever(within, func(n history.Nemesis) bool { return n.Degraded || n.Touches(process) })
}

// clear reports whether the process could reach a quorum for the whole span, if perhaps slowly.
func (t states) clear(process string, within span) bool {
	return !t.ever(within, func(n history.Nemesis) bool { return n.Blocks(process) })
}

// awake returns the parts of the span that are not in a pause of the process, or within grace of its end.
func (t states) awake(process string, within span, grace int64) []span {
	var parts []span
	from := within.from
	for n, part := range t.during(span{within.from - grace, within.to}) {
		if n.Pauses(process) {
			if part.from > from {
				parts = append(parts, span{from, part.from})
			}
			from = max(from, part.to+grace+1)
		}
	}
	if from <= within.to {
		parts = append(parts, span{from, within.to})
	}
	return parts
}
