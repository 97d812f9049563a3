package whatif

import (
	"slices"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/harness/result"
)

// Trials are the results of one scenario, run one or more times.
type Trials []result.Result

// Count is how many came to the verdict.
func (t Trials) Count(v checkers.Verdict) (n int) {
	for _, r := range t {
		if r.Verdict == v {
			n++
		}
	}
	return n
}

// Report joins their violations. One violated trial makes it violated, and it is safe only if every trial is.
func (t Trials) Report() (all checkers.Report) {
	for _, r := range t {
		all.Violations, all.Reasons = append(all.Violations, r.Violations...), append(all.Reasons, r.Reasons...)
	}
	if t.Count(checkers.Violated) > 0 {
		all.Verdict = checkers.Violated
	} else if len(t) > 0 && t.Count(checkers.Safe) == len(t) {
		all.Verdict = checkers.Safe
	}
	return all
}

// Status is the worst among them.
func (t Trials) Status() result.Status {
	var tally result.Tally
	for _, r := range t {
		tally[r.Status()]++
	}
	return tally.Status()
}

// Worst is the first trial that did harm, or else was violated, or else had no verdict, or else the first of all.
func (t Trials) Worst() result.Result {
	rank := func(r result.Result) int {
		return slices.Index([]bool{r.Diagnosis.Harmed, r.Verdict == checkers.Violated, r.Verdict == checkers.Inconclusive, true}, true)
	}
	if len(t) == 0 {
		return result.Result{}
	}
	return slices.MinFunc(t, func(a, b result.Result) int { return rank(a) - rank(b) })
}

// Comparison is an incident beside a proposed fix.
type Comparison struct {
	// Changes are the PATH=VALUE that make the fix of the incident.
	Changes       []string
	Incident, Fix Trials
}

// FixOutcome is what a comparison shows of its fix.
type FixOutcome string

// The outcomes of a fix.
const (
	// FixHolds is a fix that was safe in every trial, where the incident was reproduced in every one.
	FixHolds FixOutcome = "holds"
	// FixStopsHarm still has a violation, but not the incident's harm to the data. Fencing is such a fix.
	FixStopsHarm FixOutcome = "stops-harm"
	FixFails     FixOutcome = "fails"
	// NotReproduced is an incident that was safe, or did not go as its scenario expects.
	NotReproduced   FixOutcome = "not-reproduced"
	FixInconclusive FixOutcome = "inconclusive"
)

// Outcome takes a violation in the fix for evidence by itself, and the lack of one only beside an incident that was reproduced.
func (c Comparison) Outcome() FixOutcome {
	fix, incident := c.Fix.Report(), c.Incident.Status()
	switch {
	case fix.Verdict == checkers.Violated && incident == result.Passed && c.stopsHarm():
		return FixStopsHarm
	case fix.Verdict == checkers.Violated:
		return FixFails
	case incident == result.Failed || c.Incident.Count(checkers.Safe) > 0:
		return NotReproduced
	case incident == result.NoVerdict || fix.Verdict == checkers.Inconclusive:
		return FixInconclusive
	}
	return FixHolds
}

// stopsHarm gives no credit to a fix that was only lucky, that is in doubt, or that brings a violation of its own: a stuck lock harms no data either.
func (c Comparison) stopsHarm() bool {
	incident, fix := c.Incident.Report(), c.Fix.Report()
	brings := slices.ContainsFunc(fix.Violations, func(v checkers.Violation) bool { return !incident.Has(v.Kind) })
	lucky := slices.ContainsFunc(c.Fix, func(r result.Result) bool { return r.Verdict == checkers.Violated && !r.Diagnosis.Guarded })
	return c.Incident.Worst().Diagnosis.Harmed && !lucky && !brings && len(fix.Reasons) == 0
}

// Status is Passed if every trial went as its side expects, and the incident had something to fix.
// No expect excuses a fix that fails, if the incident did harm.
func (c Comparison) Status() result.Status {
	if c.Outcome() == FixFails && c.Incident.Worst().Diagnosis.Harmed || c.Incident.Count(checkers.Safe) > 0 {
		return result.Failed
	}
	var sides result.Tally
	sides[c.Incident.Status()]++
	sides[c.Fix.Status()]++
	return sides.Status()
}
