package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/internal/whatif"
)

// sideWidth lets two sides and their labels fit in 100 columns.
const sideWidth = 42

// Comparison writes an incident beside its fix: the verdicts first, and last whether the fix holds.
// Of repeated trials, it describes the worst on each side.
func Comparison(w io.Writer, c whatif.Comparison) error {
	var p sheet
	incident, fix := c.Incident.Worst(), c.Fix.Worst()
	p.verdictLine(c.Outcome() == whatif.FixFails, c.Status(), "%s: %s; with the fix: %s", incident.Scenario, verdict(c.Incident.Report()), verdict(c.Fix.Report()))
	p.line("")
	p.sideBySide("", "incident", "fix: "+strings.Join(c.Changes, " "))
	p.sideBySide("verdict", sideVerdict(c.Incident), sideVerdict(c.Fix))
	p.sideBySide("violations", violatedKinds(c.Incident.Report()), violatedKinds(c.Fix.Report()))
	p.sideBySide("unmet", unmetBy(c.Incident), unmetBy(c.Fix))
	p.sideBySide("doubt", strings.Join(incident.Reasons, "; "), strings.Join(fix.Reasons, "; "))
	p.sideBySide("cause", firstCause(incident), firstCause(fix))
	p.sideBySide("harm", incident.Diagnosis.Harm, fix.Diagnosis.Harm)
	p.sideBySide("orders", ordersDone(incident.Work), ordersDone(fix.Work))
	p.sideBySide("lock wait", longestWait(incident.Work), longestWait(fix.Work))
	p.sideBySide("lock", incident.Lock+" on "+incident.Topology, fix.Lock+" on "+fix.Topology)
	p.line("")
	p.line("  the incident is saved in %s", incident.Dir)
	p.line("  the fix is saved in %s", fix.Dir)
	p.line("")
	p.verdictLine(c.Outcome() == whatif.FixFails, c.Status(), "%s", FixSummary(c))
	return p.flush(w)
}

// FixSummary says in one sentence whether the fix holds.
func FixSummary(c whatif.Comparison) string {
	incident, fix := violatedKinds(c.Incident.Report()), violatedKinds(c.Fix.Report())
	switch c.Outcome() {
	case whatif.FixHolds:
		if c.Fix.Status() != result.Passed {
			return fmt.Sprintf("The fix is safe, but that is not what its own expect says: %s.", unmetBy(c.Fix))
		}
		return fmt.Sprintf("The fix holds: it was safe%s, where the incident showed %s.%s", inTrials(c.Fix, checkers.Safe), incident, price(c))
	case whatif.FixStopsHarm:
		if c.Fix.Status() == result.Passed {
			return fmt.Sprintf("The fix stops the harm, and leaves %s, as expected.", fix)
		}
		return fmt.Sprintf("The fix stops the harm, but leaves %s; to accept that, add --compare 'expect=[%[1]s]'.", fix)
	case whatif.FixFails:
		return fmt.Sprintf("The fix does not hold: it showed %s%s.", fix, inTrials(c.Fix, checkers.Violated))
	case whatif.NotReproduced:
		if c.Incident.Count(checkers.Safe) > 0 {
			return fmt.Sprintf("The fix is unproven: the incident did not reproduce, but was safe%s.", inTrials(c.Incident, checkers.Safe))
		}
		return fmt.Sprintf("The fix is unproven: the incident showed %s, which does not fit its expect and never.", incident)
	}
	side, trials := "fix", c.Fix
	if c.Incident.Status() == result.NoVerdict {
		side, trials = "incident", c.Incident
	}
	return fmt.Sprintf("The fix is unproven: the %s had no verdict%s.", side, inTrials(trials, checkers.Inconclusive))
}

// inTrials says how often a verdict came, if there were repeats.
func inTrials(t whatif.Trials, v checkers.Verdict) string {
	if len(t) < 2 {
		return ""
	}
	return fmt.Sprintf(" in %d of %d trials", t.Count(v), len(t))
}

func sideVerdict(t whatif.Trials) string {
	v := t.Report().Verdict
	return strings.ToUpper(v.String()) + inTrials(t, v)
}

// price says where a fix was safe by doing less than the incident did.
func price(c whatif.Comparison) string {
	before, after := c.Incident.Worst().Work, c.Fix.Worst().Work
	switch {
	case len(c.Fix.Worst().Effects) < len(c.Incident.Worst().Effects):
		return " But it met fewer faults."
	case after.GaveUp+after.Unserved > before.GaveUp+before.Unserved:
		return fmt.Sprintf(" But it gave up or left %s, where the incident did %d.", count(int(after.GaveUp+after.Unserved), "order"), before.GaveUp+before.Unserved)
	}
	return ""
}

func violatedKinds(r checkers.Report) string {
	var kinds []string
	for _, kind := range r.Found() {
		kinds = append(kinds, string(kind))
	}
	return strings.Join(kinds, ", ")
}

// unmetBy is what the first trial that failed its expectations left unmet.
func unmetBy(t whatif.Trials) string {
	if i := slices.IndexFunc(t, func(r result.Result) bool { return len(r.Unmet) > 0 }); i >= 0 {
		return strings.Join(t[i].Unmet, "; ")
	}
	return ""
}

func firstCause(r result.Result) string {
	if len(r.Diagnosis.Causes) == 0 {
		return ""
	}
	return r.Diagnosis.Causes[0].Name + ": " + r.Diagnosis.Causes[0].Summary
}

func ordersDone(w result.Work) string {
	text := fmt.Sprintf("%d of %d done in %s", w.Done, w.Served()+w.Unserved, seconds(w.Seconds))
	if w.GaveUp > 0 {
		text += fmt.Sprintf(", %d given up", w.GaveUp)
	}
	return text
}

func longestWait(w result.Work) string {
	if w.Grants == 0 {
		return ""
	}
	return "up to " + seconds(w.LockWait.Max)
}

// sideBySide writes one row of two folded cells, unless both are empty.
func (p *sheet) sideBySide(label, left, right string) {
	if left+right == "" {
		return
	}
	a, b := fold(cmp.Or(left, "-"), sideWidth), fold(cmp.Or(right, "-"), sideWidth)
	rows := max(len(a), len(b))
	a, b = append(a, make([]string, rows-len(a))...), append(b, make([]string, rows-len(b))...)
	for i := range rows {
		p.line("%s", strings.TrimRight(fmt.Sprintf("  %-10s  %-*s  %s", label, sideWidth, a[i], b[i]), " "))
		label = ""
	}
}
