package checkers

import (
	"iter"
	"sort"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// timeline is the faults' events. Each describes the system until the next.
type timeline []history.Nemesis

func newTimeline(h *history.History) timeline {
	var t timeline
	for _, n := range h.Nemesis {
		if !n.IsNote() {
			t = append(t, n)
		}
	}
	return t
}

type span struct{ from, to int64 }

// during yields each event in force at some time in the span, with the part of the span that it covers.
func (t timeline) during(within span) iter.Seq2[history.Nemesis, span] {
	return func(yield func(history.Nemesis, span) bool) {
		first := sort.Search(len(t), func(i int) bool { return t[i].Time >= within.from })
		for i := max(first-1, 0); i < len(t) && t[i].Time <= within.to; i++ {
			part := span{max(t[i].Time, within.from), within.to}
			if i+1 < len(t) {
				part.to = min(part.to, t[i+1].Time)
			}
			if !yield(t[i], part) {
				return
			}
		}
	}
}

// firstTouch returns when a fault first acts on the process within the span, or history.Never.
func (t timeline) firstTouch(process string, within span) int64 {
	for n, part := range t.during(within) {
		if n.Touches(process) {
			return part.from
		}
	}
	return history.Never
}

// hitServers reports whether a fault that touches every client began within the span. It may have lost the lock by itself.
func (t timeline) hitServers(within span) bool {
	for n := range t.during(within) {
		if n.Time >= within.from && n.Touched == nil {
			return true
		}
	}
	return false
}
