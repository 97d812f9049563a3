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
	holding  map[int32]bool
}

// untie orders the events by time, and those that one process has at one time as it must have had them.
// Lines that follow each other in the process's own log, and make sense so, are left as they are.
func (b *builder) untie() ([]moment, error) {
	order := b.moments()
	// places gives each event's place among its own process's lines.
	places, counts := make([]int32, len(order)), make([]int32, len(b.processes.list))
	for i, m := range order {
		places[i] = counts[m.process]
		counts[m.process]++
	}
	slices.SortFunc(order, func(x, y moment) int {
		return cmp.Or(cmp.Compare(x.time, y.time), cmp.Compare(x.process, y.process), cmp.Compare(x.index, y.index))
	})
	courses := make([]course, len(b.processes.list))
	for rest := order; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].time == rest[0].time && rest[n].process == rest[0].process {
			n++
		}
		tie, c := rest[:n], &courses[rest[0].process]
		rest = rest[n:]
		trusted := n == 1 || n > maxTie || int(places[tie[n-1].index]-places[tie[0].index]) == n-1 && b.alternates(c.inFlight, tie)
		if e := b.ambiguous(tie); !trusted && e != nil {
			return nil, b.errorAt(e, "has several "+e.f.String()+" events at this time, out of order, that cannot be told apart; "+
				"keep each process's lines in their order, or give finer times")
		}
		for ; len(tie) > 0; tie = tie[1:] {
			if !trusted {
				best := slices.MinFunc(tie, func(x, y moment) int { return b.unfit(c, x, tie) - b.unfit(c, y, tie) })
				copy(tie[1:], tie[:slices.Index(tie, best)])
				tie[0] = best
			}
			c.follow(b.halves.at(tie[0].index))
		}
	}
	return order, nil
}

func (c *course) follow(e *half) {
	switch {
	case e.f.instant():
	case e.typ == Invoke:
		c.inFlight = e
	case c.inFlight != nil && e.f == Acquire && e.typ == OK:
		if c.holding == nil {
			c.holding = map[int32]bool{}
		}
		c.holding[c.inFlight.key], c.inFlight = true, nil
	case c.inFlight != nil && e.f == Release:
		delete(c.holding, c.inFlight.key)
		c.inFlight = nil
	default:
		c.inFlight = nil
	}
}

// alternates reports whether the tie, as it stands, completes each operation before it invokes the next.
func (b *builder) alternates(inFlight *half, tie []moment) bool {
	for _, m := range tie {
		switch e := b.halves.at(m.index); {
		case e.f.instant():
		case inFlight == nil && e.typ == Invoke:
			inFlight = e
		case inFlight != nil && e.completes(inFlight.f, inFlight.key):
			inFlight = nil
		default:
			return false
		}
	}
	return true
}

// ambiguous returns an event that could trade places with another, to a different meaning.
func (b *builder) ambiguous(tie []moment) *half {
	for i := 0; i < len(tie) && len(tie) <= maxTie; i++ {
		for _, m := range tie[:i] {
			e, other := b.halves.at(tie[i].index), *b.halves.at(m.index)
			retried := e.f == Acquire && e.typ != other.typ && (e.typ == Fail || other.typ == Fail)
			if other.line = e.line; e.f == other.f && e.key == other.key && (e.typ == Invoke) == (other.typ == Invoke) && *e != other && !retried {
				return e
			}
		}
	}
	return nil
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
	case e.f == Acquire && c.holding[e.key], e.f == Release && !c.holding[e.key]:
		return 3
	case e.f == Acquire:
		return 0
	case e.f == Release:
		return 2
	}
	return 1 // work on the data goes inside a hold
}
