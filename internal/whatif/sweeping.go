package whatif

import (
	"slices"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/harness/result"
)

// Sweeping is one scenario at several values of one field.
type Sweeping struct {
	Scenario string
	Path     string
	// Points are in rising order.
	Points []Point
	// Expect and Never are the scenario's. They are held against the range as a whole.
	Expect, Never []checkers.Kind
	Seconds       float64
	// Stopped says that it ended early, so that a violation which is still missing may yet come.
	Stopped bool
}

// Point is a value that was tried, or one that would have been but for the reason in Skipped.
type Point struct {
	// Value is as a scenario's file would have it.
	Value   string
	Trials  Trials
	Skipped string
}

// Verdict is that of its trials together.
func (p Point) Verdict() checkers.Verdict { return p.Trials.Report().Verdict }

// Shape is how the verdict goes as the value rises, among the points that have one.
type Shape string

// The shapes.
const (
	FailsAbove   Shape = "fails-above"
	FailsBelow   Shape = "fails-below"
	AllSafe      Shape = "all-safe"
	AllViolated  Shape = "all-violated"
	NotMonotonic Shape = "not-monotonic"
	Shapeless    Shape = "inconclusive"
)

// Settled lists the points that have a verdict.
func (s Sweeping) Settled() []Point {
	return slices.DeleteFunc(slices.Clone(s.Points), func(p Point) bool { return p.Verdict() == checkers.Inconclusive })
}

// Turn is where the verdict changes: two values that were both tried, with no verdict for any between them.
type Turn struct {
	Safe     string `json:"safe"`
	Violated string `json:"violated"`
}

// Turns lists them in rising order.
func (s Sweeping) Turns() []Turn {
	turns, settled := []Turn{}, s.Settled()
	for i := 1; i < len(settled); i++ {
		switch low, high := settled[i-1], settled[i]; {
		case low.Verdict() == high.Verdict():
		case low.Verdict() == checkers.Safe:
			turns = append(turns, Turn{Safe: low.Value, Violated: high.Value})
		default:
			turns = append(turns, Turn{Safe: high.Value, Violated: low.Value})
		}
	}
	return turns
}

// Shape says nothing of the values that were not tried.
func (s Sweeping) Shape() Shape {
	settled, turns := s.Settled(), len(s.Turns())
	switch {
	case len(settled) == 0:
		return Shapeless
	case turns > 1:
		return NotMonotonic
	case settled[0].Verdict() == checkers.Safe:
		return []Shape{AllSafe, FailsAbove}[turns]
	}
	return []Shape{AllViolated, FailsBelow}[turns]
}

// Trials lists those of every point.
func (s Sweeping) Trials() (all Trials) {
	for _, p := range s.Points {
		all = append(all, p.Trials...)
	}
	return all
}

// Unmet says how the violations of the whole range differ from Expect and Never.
func (s Sweeping) Unmet() []string {
	whole := result.Result{Report: s.Trials().Report()}
	expect := s.Expect
	if s.Stopped && len(expect) > 0 {
		expect = slices.DeleteFunc(checkers.Kinds(), func(kind checkers.Kind) bool { return !whole.Has(kind) })
	}
	whole.Judge(expect, s.Never)
	return whole.Unmet
}

// Status is Failed if anything is Unmet, and else Passed if every trial has a verdict.
func (s Sweeping) Status() result.Status {
	switch trials := s.Trials(); {
	case len(s.Unmet()) > 0:
		return result.Failed
	case s.Stopped || len(trials) == 0 || trials.Count(checkers.Inconclusive) > 0:
		return result.NoVerdict
	}
	return result.Passed
}
