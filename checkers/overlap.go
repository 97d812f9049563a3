package checkers

import (
	"fmt"
	"iter"
	"slices"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// maxBlockers is how many holds a witness spells out.
const maxBlockers = 8

// claim is an acquire as a policy sees it.
func (s *subject) claim(acquire *history.Op) zone {
	return zone{process: acquire.Process, shared: isShared(acquire) && s.model.sharing}
}

func (s *subject) zone(at int, begun, lasted int64) zone {
	z := s.claim(s.holds[at].acquire)
	z.begun, z.lasted, z.id = begun, lasted, int32(at)
	return z
}

// believed returns the sorted zones of the granted holds, each lasting until end says.
func (s *subject) believed(end func(*hold) int64) []zone {
	zones := make([]zone, 0, len(s.holds))
	for i := range s.holds {
		if h := &s.holds[i]; h.granted() {
			zones = append(zones, s.zone(i, h.start(), end(h)))
		}
	}
	return sortZones(zones)
}

// clash is a hold, and those that left it no room.
type clash struct {
	*subject
	late     *hold
	blockers []*hold
}

// clashes finds the zones that the model's policy leaves no room for.
func (s *subject) clashes(zones []zone, describe func(clash) (string, []Event)) iter.Seq[finding] {
	return func(yield func(finding) bool) {
		for i := range s.policy.conflicts(zones) {
			if !yield(func() (string, []Event) {
				c := clash{subject: s, late: &s.holds[zones[i].id]}
				for _, z := range slices.Backward(s.policy.blockers(zones, i)) {
					c.blockers = append(c.blockers, &s.holds[z.id])
				}
				return describe(c)
			}) {
				return
			}
		}
	}
}

func (c clash) holders() string {
	var names []string
	for _, h := range c.blockers {
		names = append(names, c.who(h.acquire))
	}
	return list(slices.Compact(names))
}

// witness is the late hold's events, with those of each blocker.
func (c clash) witness(late []Event, each func(*hold) []Event) []Event {
	for _, h := range c.blockers[:min(len(c.blockers), maxBlockers)] {
		late = append(late, each(h)...)
	}
	return late
}

func overlaps(s *subject) iter.Seq[finding] {
	return s.clashes(s.believed(func(h *hold) int64 { return h.end }), func(c clash) (string, []Event) {
		they := "it"
		if len(c.blockers) > 1 {
			they = "they"
		}
		return fmt.Sprintf("%s got %s while %s still believed that %s held it", s.who(c.late.acquire), s.lock(), c.holders(), they),
			c.witness([]Event{s.returned(c.late.acquire)}, func(h *hold) []Event { return []Event{s.returned(h.acquire), s.ending(h)} })
	})
}

// promiseEnd always allows for the instant of the grant.
func (s *subject) promiseEnd(h *hold) int64 {
	return max(min(h.end, h.promised), h.start()-2*int64(s.Skew))
}

// promises returns their sorted zones. A pause is cut from a promise, with a third of a lease in which to notice it.
func (s *subject) promises() []zone {
	zones := s.believed(s.promiseEnd)
	if !s.faults.pauses {
		return zones
	}
	var cut []zone
	for _, z := range zones {
		for _, part := range s.awake(z.process, span{z.begun, max(z.begun, z.lasted)}) {
			cut = append(cut, s.zone(int(z.id), part.from, min(part.to, z.lasted)))
		}
	}
	return sortZones(cut)
}

func (s *scope) awake(process int32, within span) []span {
	return s.faults.awake(s.Processes[process], within, int64(s.Header.Lease/3))
}

func (s *subject) hasPromises() bool {
	return slices.ContainsFunc(s.holds, func(h hold) bool { return h.promised != history.None })
}

func brokenPromises(s *subject) iter.Seq[finding] {
	if !s.hasPromises() {
		return none
	}
	return s.clashes(s.promises(), func(c clash) (string, []Event) {
		message := fmt.Sprintf("%s got %s while it was promised to %s", s.who(c.late.acquire), s.lock(), c.holders())
		if len(c.blockers) == 1 && s.Timed {
			message += ", until " + s.at(c.blockers[0].promised+int64(s.Skew))
		}
		return message, c.witness([]Event{s.returned(c.late.acquire)}, func(h *hold) []Event {
			return append(s.whole(h.vouch), s.returned(h.acquire), s.ending(h))
		})
	})
}

func isShared(op *history.Op) bool { return op.Mode == history.Shared }
