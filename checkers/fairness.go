package checkers

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// overtakings finds waiters that were passed by a request made after they were seen to queue.
// With several permits, the order of grants cannot be told from the order of their replies.
func overtakings(s *subject) iter.Seq[finding] {
	if !s.Header.Fair || s.policy.permits > 1 {
		return none
	}
	return func(yield func(finding) bool) {
		nested := s.nestedGrants()
		waits := s.waits()
		slices.SortStableFunc(waits, func(a, b wait) int { return cmp.Compare(s.waitedUntil(a), s.waitedUntil(b)) })
		served := slices.DeleteFunc(slices.Clone(waits), func(w wait) bool { return w.last.Outcome != history.OK || nested[w.last] })
		// Of the requests served so far, the newest, and the newest that was not shared.
		var newest, newestExclusive *wait
		for _, w := range waits {
			for ; len(served) > 0 && served[0].last.Return < s.waitedUntil(w); served = served[1:] {
				if newest == nil || served[0].first.Call > newest.first.Call {
					newest = &served[0]
				}
				if !isShared(served[0].last) && (newestExclusive == nil || served[0].first.Call > newestExclusive.first.Call) {
					newestExclusive = &served[0]
				}
			}
			rival := newest
			if isShared(w.last) {
				rival = newestExclusive
			}
			if rival == nil || w.queued == nil || rival.first.Call <= w.queued.Return ||
				!s.faults.calm(s.Processes[w.first.Process], span{w.first.Call, w.last.Return}) {
				continue
			}
			if !yield(func() (string, []Event) {
				return fmt.Sprintf("%s got %s ahead of %s, which was already waiting when it asked", s.who(rival.last), s.lock(), s.who(w.last)),
					[]Event{s.returned(w.queued), s.called(rival.first), s.returned(rival.last), s.returned(w.last)}
			}) {
				return
			}
		}
	}
}

// waitedUntil is the latest that w was certainly still wanting. One that gave up may have left the queue as much as a lease before it returned.
func (s *subject) waitedUntil(w wait) int64 {
	if w.last.Outcome == history.OK {
		return s.lastHeard(w.last)
	} else if s.Header.Lease > 0 {
		return max(w.last.Call, s.lastHeard(w.last)-int64(s.Header.Lease))
	}
	return w.last.Call
}

// nestedGrants are those to a process that already held the lock, which pass nobody.
func (s *subject) nestedGrants() map[*history.Op]bool {
	nested, until := map[*history.Op]bool{}, map[int32]int64{}
	for _, h := range s.holds {
		if end, seen := until[h.process()]; h.granted() && seen && end > h.acquire.Call {
			nested[h.acquire] = true
		} else if h.granted() {
			until[h.process()] = h.end
		}
	}
	return nested
}
