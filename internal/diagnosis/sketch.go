package diagnosis

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/checkers/history"
	"github.com/chaoslock/chaoslock/harness/result"
)

const (
	maxLanes = 6
	// openingOps is how many operations the sketch of a history with no story covers.
	openingOps = 200
	// grain is into how many parts a sketch is divided. Bars of one kind that are closer than one part are joined.
	grain = 200
)

// opening sketches the start of the history.
func (e *evidence) opening() result.Sketch {
	var ops []*history.Op
	window := checkers.Span{From: history.Never, To: history.None}
	for i := range e.Ops[:min(len(e.Ops), openingOps)] {
		op := &e.Ops[i]
		if ops, window.From, window.To = append(ops, op), min(window.From, op.Call), max(window.To, op.Call); op.Return != history.Never {
			window.To = max(window.To, op.Return)
		}
	}
	return e.draw(window, ops, e.faultsIn(window.From, window.To, anyFault))
}

// sketch draws the clients and faults that a story tells of.
func (e *evidence) sketch(story []checkers.Event) result.Sketch {
	told := func(f history.Fault) bool {
		return slices.ContainsFunc(story, func(event checkers.Event) bool { return event.Line == f.Line })
	}
	window := checkers.Span{From: story[0].Time, To: story[len(story)-1].Time}
	// A fault that began long before would leave no room for the rest.
	if at := slices.IndexFunc(story, func(event checkers.Event) bool { return event.Process != nemesis }); at > 0 {
		window.From = max(window.From, story[at].Time-(window.To-story[at].Time)/4)
	}
	return e.draw(window, e.behind(story), e.faultsIn(history.None, history.Never, told))
}

// draw gives a lane to each client among the operations, or to each client and lock where there are several locks, and to each fault.
func (e *evidence) draw(window checkers.Span, ops []*history.Op, faults []history.Fault) result.Sketch {
	if len(ops) == 0 {
		return result.Sketch{}
	}
	locks := map[int32]bool{}
	for _, op := range ops {
		if op.F == history.Acquire {
			locks[op.Key] = true
		}
	}
	byLock := len(locks) > 1
	together := func(a, b *history.Op) bool { return a.Process == b.Process && (!byLock || a.Key == b.Key) }
	var owners []*history.Op
	for _, op := range ops {
		if name := e.Processes[op.Process]; name != history.AuditorName && name != history.ArrivalsName && len(owners) < maxLanes &&
			!slices.ContainsFunc(owners, func(owner *history.Op) bool { return together(owner, op) }) {
			owners = append(owners, op)
		}
	}
	slices.SortStableFunc(owners, func(a, b *history.Op) int {
		return cmp.Or(cmp.Compare(len(e.Who(a)), len(e.Who(b))), strings.Compare(e.Who(a), e.Who(b)))
	})
	s := result.Sketch{From: window.From, To: window.To, FromAt: e.At(window.From), ToAt: e.At(window.To)}
	for _, owner := range owners {
		own := slices.Collect(e.doings(owner.Process, history.None, window.To))
		lane := e.lane(slices.DeleteFunc(own, func(op *history.Op) bool { return !together(owner, op) || op.F == history.Alive }), window)
		if lane.Name = e.Who(owner); byLock {
			lane.Name += " " + checkers.Shorten(e.Keys[owner.Key])
		}
		if len(lane.Bars) > 0 {
			s.Lanes = append(s.Lanes, lane)
		}
	}
	for _, f := range faults[:min(len(faults), maxFaults)] {
		lane := result.Lane{Name: checkers.Shorten(f.F)}
		if addBar(&lane, window, result.Faulty, checkers.Span{From: f.Time, To: f.End}); len(lane.Bars) > 0 {
			s.Lanes = append(s.Lanes, lane)
		}
	}
	return s
}

// lane draws one client's operations, and the waits and holds that they are part of.
func (e *evidence) lane(ops []*history.Op, window checkers.Span) (lane result.Lane) {
	if len(ops) == 0 {
		return lane
	}
	for _, death := range e.faultsIn(window.From, window.To, e.on(ops[0], "kill")) {
		window.To = min(window.To, death.Time)
	}
	locks := map[int32]bool{}
	for _, op := range ops {
		if op.F == history.Acquire {
			locks[op.Key] = true
		} else if op.F != history.Release {
			addBar(&lane, window, result.Operating, during(op))
		}
	}
	var holds []checkers.Hold
	for _, key := range slices.Sorted(maps.Keys(locks)) {
		for _, w := range e.use(key).waits {
			if w.First.Process == ops[0].Process {
				addBar(&lane, window, result.Waiting, w.Span)
			}
		}
		for _, h := range e.use(key).holds {
			if h.Acquire.Process == ops[0].Process && h.To >= window.From {
				holds = append(holds, h)
			}
		}
	}
	for _, h := range holds {
		addBar(&lane, window, result.Holding, h.Span)
	}
	for _, h := range holds {
		if h.Promised != history.None && h.Promised < h.To {
			addBar(&lane, window, result.Outstayed, checkers.Span{From: max(h.Promised, h.From), To: h.To})
		}
	}
	// What it asks for in the end, and never gets, must show even over a hold of its own.
	if last := ops[len(ops)-1]; last.F == history.Acquire && last.Outcome == history.Info {
		addBar(&lane, window, result.Waiting, during(last))
	}
	return lane
}

func addBar(lane *result.Lane, window checkers.Span, kind result.BarKind, s checkers.Span) {
	if s.To < window.From || s.From > window.To {
		return
	}
	bar := result.Bar{Kind: kind, From: max(s.From, window.From), To: min(s.To, window.To)}
	if n := len(lane.Bars); n > 0 && lane.Bars[n-1].Kind == kind && bar.From >= lane.Bars[n-1].From && bar.From-lane.Bars[n-1].To <= (window.To-window.From)/grain {
		lane.Bars[n-1].To = max(lane.Bars[n-1].To, bar.To)
	} else {
		lane.Bars = append(lane.Bars, bar)
	}
}
