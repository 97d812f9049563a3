package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/chaoslock/chaoslock/harness"
	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/harness/scenario"
	"github.com/chaoslock/chaoslock/internal/report"
	"github.com/chaoslock/chaoslock/internal/whatif"
)

// maxWhatIfRepeats is lower than run's own limit, since the answer needs all trials in memory.
const maxWhatIfRepeats = 1000

// checkWhatIf refuses what cannot go with --compare or --sweep.
func (f *runFlags) checkWhatIf(cmd *cobra.Command, scenarios []string) error {
	switch {
	case len(f.compare)+len(f.sweep) == 0:
		return nil
	case len(f.compare) > 0 && len(f.sweep) > 0:
		return errors.New("give --compare or --sweep, and not both; to sweep a fix, apply it with --set")
	case len(scenarios) > 1:
		return fmt.Errorf("--compare and --sweep take one scenario, and %d were named", len(scenarios))
	case len(f.sweep) > 1:
		return errors.New("--sweep takes one field at a time; fix the others with --set")
	case len(f.sweep) > 0 && cmd.Flags().Changed("junit"):
		return errors.New("--sweep has no --junit, since no single trial of it passes or fails; use --json")
	case f.repeat > maxWhatIfRepeats:
		return fmt.Errorf("--repeat is %d, and with --compare or --sweep must be at most %d", f.repeat, maxWhatIfRepeats)
	}
	return nil
}

func (f *runFlags) whatIf(cmd *cobra.Command, runner *harness.Runner) whatif.Options {
	return whatif.Options{Runner: runner, Repeat: f.repeat, Parallel: f.parallel, Logger: progress(cmd)}
}

// whatIfTrial is a line of --json. Each carries the whole answer, so that every line is a trial.
type whatIfTrial struct {
	result.Result
	Compare *compareFields `json:"compare,omitempty"`
	Sweep   *sweepFields   `json:"sweep,omitempty"`
}

type compareFields struct {
	Side    string            `json:"side"`
	Changes []string          `json:"changes"`
	Outcome whatif.FixOutcome `json:"outcome"`
	Summary string            `json:"summary"`
}

type sweepFields struct {
	Path    string        `json:"path"`
	Value   string        `json:"value"`
	Shape   whatif.Shape  `json:"shape"`
	Turns   []whatif.Turn `json:"turns"`
	Unmet   []string      `json:"unmet,omitempty"`
	Summary string        `json:"summary"`
}

func (f *runFlags) runComparison(cmd *cobra.Command, runner *harness.Runner, incident scenario.Scenario) error {
	c, err := whatif.Compare(cmd.Context(), f.whatIf(cmd, runner), incident, f.compare...)
	trials := slices.Concat(c.Incident, c.Fix)
	for _, r := range trials {
		f.junit.record(r)
	}
	if err != nil {
		return conclude(c.Status(), err)
	} else if !f.json {
		return conclude(c.Status(), report.Comparison(cmd.OutOrStdout(), c))
	}
	fields := compareFields{Side: "incident", Changes: c.Changes, Outcome: c.Outcome(), Summary: report.FixSummary(c)}
	for i := 0; i < len(trials) && err == nil; i++ {
		if i == len(c.Incident) {
			fields.Side = "fix"
		}
		err = printJSON(cmd.OutOrStdout(), whatIfTrial{Result: trials[i], Compare: &fields})
	}
	return conclude(c.Status(), err)
}

func (f *runFlags) runSweep(cmd *cobra.Command, runner *harness.Runner, base scenario.Scenario) error {
	values, err := whatif.ParseRange(f.sweep[0])
	if err != nil {
		return fmt.Errorf("--sweep %s: %w", f.sweep[0], err)
	}
	s, stopped := whatif.Sweep(cmd.Context(), f.whatIf(cmd, runner), base, values)
	if stopped != nil && len(s.Trials()) == 0 {
		return failed(stopped)
	} else if !f.json {
		return conclude(s.Status(), cmp.Or(stopped, report.Sweep(cmd.OutOrStdout(), s)))
	}
	fields := sweepFields{Path: s.Path, Shape: s.Shape(), Turns: s.Turns(), Unmet: s.Unmet(), Summary: report.SweepSummary(s)}
	for _, point := range s.Points {
		fields.Value = point.Value
		for _, r := range point.Trials {
			if err := printJSON(cmd.OutOrStdout(), whatIfTrial{Result: r, Sweep: &fields}); err != nil {
				return conclude(s.Status(), err)
			}
		}
	}
	return conclude(s.Status(), stopped)
}
