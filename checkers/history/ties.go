package history

import (
	"cmp"
	"slices"
)

// maxTie is the most events of one process at one time that are put back in order.
const maxTie = 64

// course is where a process stands, as far as ordering its events needs.
type course struct {
	inFlight *half
	holding  bool
}

// untie orders the events by time, and those that one process has at one time as it must have had them.
func (b *builder) untie() []moment {
	order := b.moments()
	slices.SortFunc(order, func(x, y moment) int {
		return cmp.Or(cmp.Compare(x.time, y.time), cmp.Compare(x.process, y.process), cmp.Compare(x.index, y.index))
	})
	courses := make([]course, len(b.processes.list))
	for i, end := 0, 0; i < len(order); i++ {
		for end < len(order) && order[end].time == order[i].time && order[end].process == order[i].process {
			end++
		}
		c, tie := &courses[order[i].process], order[i:end]
		if len(tie) > 1 && len(tie) <= maxTie {
			best := slices.MinFunc(tie, func(x, y moment) int { return b.unfit(c, x, tie) - b.unfit(c, y, tie) })
			copy(tie[1:], tie[:slices.Index(tie, best)])
			tie[0] = best
		}
		switch e := b.halves.at(tie[0].index); {
		case e.f.instant():
		case e.typ == Invoke:
			c.inFlight = e
		default:
			c.inFlight, c.holding = nil, e.f == Acquire && e.typ == OK || c.holding && e.f != Release
		}
	}
	return order
}

// unfit ranks an event as the next of a tie. Lower is likelier.
func (b *builder) unfit(c *course, m moment, tie []moment) int {
	e := b.halves.at(m.index)
	switch {
	case c.inFlight != nil && e.completes(c.inFlight.f, c.inFlight.key):
		if e.f == Acquire && e.typ == OK { // a client tries until it succeeds
			return 1
		}
		return 0
	case e.f.instant():
		return 5
	case c.inFlight != nil || e.typ != Invoke:
		return 6
	case !slices.ContainsFunc(tie, func(n moment) bool { return b.halves.at(n.index).completes(e.f, e.key) }):
		return 4 // it returns later, so it is the last
	case e.f == Acquire && c.holding, e.f == Release && !c.holding:
		return 3
	case e.f == Acquire:
		return 0
	case e.f == Release:
		return 2
	}
	return 1 // work on the data goes inside a hold
}
