package checkers

import (
	"fmt"
	"iter"
)

// clashes finds the pairs of holds that overlap, taking each to last until end says.
func (s *subject) clashes(end func(*hold) int64, describe func(first, second *hold) (string, []Event)) iter.Seq[finding] {
	return func(yield func(finding) bool) {
		at := func(i int) zone { return zone{s.holds[i].start(), end(&s.holds[i])} }
		for a, b := range conflicts(len(s.holds), at) {
			if !yield(func() (string, []Event) { return describe(&s.holds[a], &s.holds[b]) }) {
				return
			}
		}
	}
}

func overlaps(s *subject) iter.Seq[finding] {
	return s.clashes(func(h *hold) int64 { return h.end }, func(a, b *hold) (string, []Event) {
		return fmt.Sprintf("%s got %s while %s still believed that it held it", s.who(b.acquire), s.lock(), s.who(a.acquire)),
			[]Event{s.returned(a.acquire), s.returned(b.acquire), s.ending(a)}
	})
}

func brokenPromises(s *subject) iter.Seq[finding] {
	return s.clashes(func(h *hold) int64 { return min(h.end, h.promised) }, func(a, b *hold) (string, []Event) {
		return fmt.Sprintf("%s got %s while it was promised to %s, until %s",
				s.who(b.acquire), s.lock(), s.who(a.acquire), s.at(a.promised)),
			[]Event{s.returned(a.acquire), s.called(a.vouch), s.returned(a.vouch), s.returned(b.acquire), s.ending(a)}
	})
}
