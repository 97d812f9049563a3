package explore

import (
	"cmp"
	"slices"
	"strings"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/harness"
	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/harness/scenario"
)

// probe is a scenario, and the rule by which its verdict is read.
type probe struct {
	name, story string
	scenario    scenario.Scenario
	limit       limit
	// lacks is the feature for want of which it is skipped.
	lacks string
	// tokens says that grants must have them.
	tokens bool
}

func (s subject) probe(name, story string, p play) probe {
	return probe{name: name, story: story, scenario: s.perform(p)}
}

func (s subject) probes() []probe {
	all := slices.Concat(s.calmProbes(), s.featureProbes(), s.holderProbes(), s.waiterProbes(), s.messageProbes(), s.conditionProbes(), s.upheavalProbes())
	for i := range all {
		all[i].scenario.Name, all[i].scenario.Story = all[i].name, all[i].story
	}
	return all
}

// claims says what the failure of each required step shows.
var claims = map[string]string{
	kept:        "it declares renews, but did not keep the lock for three leases",
	"extended":  "it declares extend, but could not extend within its lease",
	"cancel":    "it declares cancel, but went on waiting after one",
	"reentrant": "it declares reentrant, but its holder could not acquire again",
	"shared":    "it declares shared, but a second reader could not get in",
}

func (p probe) judge(r result.Result, seen harness.Observation) result.Probe {
	out := func(outcome result.Outcome, kind, what, fix string) result.Probe {
		return result.Probe{Name: p.name, Outcome: outcome, Kind: kind, Story: p.story, What: what, Fix: fix, Dir: r.Dir, Seconds: r.Seconds}
	}
	message := func(kind checkers.Kind) string { return violation(r, kind).Message }
	if slices.Contains(seen.Acquired, p.limit.unless) {
		p.limit = limit{}
	}
	var allowed checkers.Kind
	for _, d := range defects {
		switch {
		case !r.Has(d.kind):
		case d.kind == checkers.NotLinearizable && !r.Has(checkers.Overlap): // a release that was sent twice answers "not held", and harms nobody
		case d.kind == checkers.ForeignRelease && !followsFromRelease(r) && !slices.Contains(p.limit.allows, checkers.BrokenPromise):
		case !slices.Contains(p.limit.allows, d.kind):
			return out(result.Defect, string(d.kind), message(d.kind), fixFor(d.kind, p.name, d.fix))
		default:
			allowed = cmp.Or(allowed, d.kind)
		}
	}
	reasons := strings.Join(r.Reasons, "; ")
	if seen.Failed != nil && claims[seen.Failed.Name] != "" && !seen.Void {
		return out(result.Defect, failedFeature, claims[seen.Failed.Name]+" ("+reasons+")", featureFix)
	}
	idle := func(reason string) bool { return strings.Contains(reason, faults.ErrNoEffect.Error()) }
	switch {
	case slices.ContainsFunc(r.Reasons, func(reason string) bool { return !idle(reason) }):
		return out(result.Inconclusive, "", reasons, "")
	case p.tokens && seen.Tokenless:
		return out(result.Defect, failedFeature, "it gives tokens, but a grant came with none", featureFix)
	case allowed != "":
		return out(result.Limit, string(allowed), message(allowed), p.limit.fix)
	case r.Has(checkers.Overlap) && slices.Contains(p.limit.allows, checkers.Overlap):
		return out(result.Limit, string(checkers.Overlap), message(checkers.Overlap), p.limit.fix)
	case r.Has(checkers.Overlap):
		return out(result.Limit, string(checkers.Overlap), message(checkers.Overlap), overlapFix)
	case len(r.Reasons) > 0:
		return out(result.Skipped, "", "the lock gave the fault nothing to act on: "+reasons, "")
	case r.Verdict == checkers.Inconclusive:
		return out(result.Inconclusive, "", "it gave no verdict", "")
	}
	for _, v := range r.Violations {
		if v.Kind != checkers.NotLinearizable {
			return out(result.Defect, string(v.Kind), v.Message, "")
		}
	}
	return out(result.Pass, "", "", "")
}

func violation(r result.Result, kind checkers.Kind) checkers.Violation {
	return r.Violations[slices.IndexFunc(r.Violations, func(v checkers.Violation) bool { return v.Kind == kind })]
}

// followsFromRelease reports whether the first broken promise, if there is one, came of the foreign release.
// Otherwise two clients held the lock already, and one's release could not help hurting the other.
func followsFromRelease(r result.Result) bool {
	if !r.Has(checkers.BrokenPromise) {
		return true
	}
	witness := violation(r, checkers.ForeignRelease).Witness
	loss := witness[len(witness)-1]
	return slices.ContainsFunc(violation(r, checkers.BrokenPromise).Witness, func(e checkers.Event) bool { return e.Line == loss.Line })
}
