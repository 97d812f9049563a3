package checkers

import (
	"fmt"
	"iter"
	"sort"
	"time"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// StuckAfter is how long a client must fail to get a free lock for the lock to be stuck.
// The two seconds are for what does not shrink with the lease, such as a client's sleep before it reconnects.
func StuckAfter(lease time.Duration) time.Duration { return 2*lease + 2*time.Second }

func stuckWaits(s *subject) iter.Seq[finding] {
	return func(yield func(finding) bool) {
		// Only a run records every fault and every holder, and can be repeated to rule out overload.
		if s.Header.Lease <= 0 || !s.Header.Run {
			return
		}
		bound := int64(StuckAfter(s.Header.Lease) + s.Header.MinHold)
		idle := s.unheld(bound)
		for _, w := range s.waits() {
			if w.last.Return-w.first.Call < bound {
				continue
			}
			if free, ok := s.freeDuring(w, idle, bound); ok && !yield(func() (string, []Event) {
				return fmt.Sprintf("%s could not get %s from %s to %s, though nobody held it and no fault stood in the way",
						s.who(w.first), s.lock(), s.at(free.from), s.at(free.to)),
					append(s.lastHoldBefore(free.from), s.called(w.first), s.returned(w.last))
			}) {
				return
			}
		}
	}
}

// unheld returns the spans, at least as long as bound, in which nobody held the lock.
func (s *subject) unheld(bound int64) []span {
	var spans []span
	if len(s.ops) == 0 {
		return nil
	}
	from := s.ops[0].Call
	for _, z := range s.believed(func(h *hold) int64 { return h.end }) {
		if z.begun-from >= bound {
			spans = append(spans, span{from, z.begun})
		}
		from = max(from, z.lasted)
	}
	return append(spans, span{from, history.Never})
}

// freeDuring looks within w for a span as long as bound with no holder, and with nothing between the waiter and a quorum.
func (s *subject) freeDuring(w wait, idle []span, bound int64) (span, bool) {
	idle = idle[sort.Search(len(idle), func(i int) bool { return idle[i].to > w.first.Call }):]
	for _, gap := range idle {
		if gap.from >= w.last.Return {
			break
		}
		free := span{max(gap.from, w.first.Call), min(gap.to, w.last.Return)}
		for n, part := range s.faults.during(free) {
			if n.Blocks(s.Processes[w.first.Process]) {
				if part.from-free.from >= bound {
					return span{free.from, part.from}, true
				}
				free.from = part.to
			}
		}
		if free.to-free.from >= bound {
			return free, true
		}
	}
	return span{}, false
}

func (s *subject) lastHoldBefore(at int64) []Event {
	for i := len(s.holds) - 1; i >= 0; i-- {
		if h := &s.holds[i]; h.granted() && h.start() <= at {
			return []Event{s.returned(h.acquire), s.ending(h)}
		}
	}
	return nil
}
