package report

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/internal/whatif"
)

// Sweep writes where the scenario starts to fail, and then each value that was tried.
func Sweep(w io.Writer, s whatif.Sweeping) error {
	var p sheet
	p.verdictLine(s.Trials().Count(checkers.Violated) > 0, s.Status(), "%s: %s", s.Scenario, SweepSummary(s))
	for _, text := range s.Unmet() {
		p.line("  NOT as expected: %s", text)
	}
	p.line("")
	rows, width := sweepRows(s.Points), 0
	for _, row := range rows {
		width = max(width, len(row.values))
	}
	for _, row := range rows {
		p.line("  %*s  %s", width, row.values, row.text)
	}
	p.line("")
	p.line("  %s in %.1fs; no other value was tried", count(len(s.Trials()), "trial"), s.Seconds)
	turns := s.Turns()
	for _, point := range s.Points {
		if slices.ContainsFunc(turns, func(t whatif.Turn) bool { return point.Value == t.Safe || point.Value == t.Violated }) {
			p.line("  %s is saved in %s", point.Value, point.Trials.Worst().Dir)
		}
	}
	if trials := s.Trials(); len(turns) == 0 && len(trials) > 0 {
		p.line("  saved under %s", filepath.Dir(trials[0].Dir))
	}
	return p.flush(w)
}

// SweepSummary says in one sentence what was measured. Every value in it was tried.
func SweepSummary(s whatif.Sweeping) string {
	var text string
	switch settled, turns := s.Settled(), s.Turns(); s.Shape() {
	case whatif.Shapeless:
		return fmt.Sprintf("no verdict at any value of %s that was tried", s.Path)
	case whatif.FailsAbove:
		text = fmt.Sprintf("safe until %s is %s, violated from %s", s.Path, turns[0].Safe, turns[0].Violated)
	case whatif.FailsBelow:
		text = fmt.Sprintf("violated until %s is %s, safe from %s", s.Path, turns[0].Violated, turns[0].Safe)
	case whatif.NotMonotonic:
		text = fmt.Sprintf("no one threshold: the verdict changes %d times as %s rises", len(turns), s.Path)
	default:
		first, last := settled[0], settled[len(settled)-1]
		text = fmt.Sprintf("no threshold: %s with %s at %s from %s to %s", first.Verdict(), s.Path, count(len(settled), "value"), first.Value, last.Value)
	}
	var doubtful []string
	for _, point := range s.Points {
		if len(point.Trials) > 0 && point.Verdict() == checkers.Inconclusive {
			doubtful = append(doubtful, point.Value)
		}
	}
	if len(doubtful) > 0 {
		text += "; no verdict at " + strings.Join(doubtful, ", ")
	}
	return text
}

type sweepRow struct{ values, text string }

// sweepRows gives each value that was tried a row, and neighbours that were skipped for one reason a row together.
func sweepRows(points []whatif.Point) (rows []sweepRow) {
	for i, point := range points {
		switch r := point.Trials.Report(); {
		case point.Skipped != "" && i > 0 && points[i-1].Skipped == point.Skipped:
			first, _, _ := strings.Cut(rows[len(rows)-1].values, "..")
			rows[len(rows)-1].values = first + ".." + point.Value
		case point.Skipped != "":
			rows = append(rows, sweepRow{point.Value, "not tried: " + point.Skipped})
		case r.Verdict == checkers.Inconclusive && len(r.Reasons) > 0:
			rows = append(rows, sweepRow{point.Value, sideVerdict(point.Trials) + ": " + r.Reasons[0]})
		default:
			rows = append(rows, sweepRow{point.Value, verdict(r) + inTrials(point.Trials, r.Verdict)})
		}
	}
	return rows
}
