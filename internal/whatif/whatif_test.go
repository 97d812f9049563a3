package whatif_test

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/harness/scenario"
	"github.com/chaoslock/chaoslock/internal/report"
	"github.com/chaoslock/chaoslock/internal/whatif"
)

// oracle is a runner whose verdicts come from a rule.
type oracle func(scenario.Scenario) result.Result

func (oracle) Validate(s scenario.Scenario) error { return s.Validate() }

func (o oracle) RunAll(ctx context.Context, list []scenario.Scenario, repeat, _ int) iter.Seq2[result.Result, error] {
	return func(yield func(result.Result, error) bool) {
		for i := range len(list) * repeat {
			s := list[i/repeat]
			r := o(s)
			if r.Judge(s.Expect, s.Never); !yield(r, ctx.Err()) {
				return
			}
		}
	}
}

func violated(kinds ...checkers.Kind) (r result.Result) {
	r.Verdict, r.Diagnosis.Harmed = checkers.Violated, slices.Contains(kinds, checkers.LostUpdate)
	r.Diagnosis.Guarded = !r.Diagnosis.Harmed
	for _, kind := range kinds {
		r.Violations = append(r.Violations, checkers.Violation{Kind: kind})
	}
	return r
}

var (
	safe     = result.Result{Report: checkers.Report{Verdict: checkers.Safe}}
	doubtful = result.Result{}
	overlap  = violated(checkers.Overlap)
	harmful  = violated(checkers.Overlap, checkers.LostUpdate)
)

func harmfulIf(test func(scenario.Scenario) bool) oracle {
	return func(s scenario.Scenario) result.Result {
		if test(s) {
			return harmful
		}
		return safe
	}
}

var outlasts = harmfulIf(func(s scenario.Scenario) bool { return s.Workload.Downstream > s.Lock.Lease })

// incident is a 40 s call under a 30 s lease.
func incident(expect ...checkers.Kind) scenario.Scenario {
	s := scenario.New("incident")
	s.Topology, s.Lock.Lease, s.Workload.Downstream, s.Expect = "redis", 30*time.Second, 40*time.Second, expect
	return s
}

func TestCompare(t *testing.T) {
	type trials = []result.Result
	for _, c := range []struct {
		name, change  string
		incident, fix trials
		outcome       whatif.FixOutcome
		status        result.Status
		says          string
	}{
		{"safe", "seed=1", trials{harmful}, trials{safe}, whatif.FixHolds, result.Passed, "The fix holds"},
		{"no better", "seed=1", trials{harmful}, trials{harmful}, whatif.FixFails, result.Failed, "does not hold"},
		{"fails once", "seed=1", trials{harmful, harmful}, trials{safe, harmful}, whatif.FixFails, result.Failed, "in 1 of 2 trials"},
		{"fenced", "seed=1", trials{harmful}, trials{overlap}, whatif.FixStopsHarm, result.Failed, "add --compare 'expect=[overlap]'"},
		{"fenced, accepted", "expect=overlap", trials{harmful}, trials{overlap}, whatif.FixStopsHarm, result.Passed, "leaves overlap, as expected"},
		{"only lucky", "expect=overlap", trials{harmful}, trials{{Report: overlap.Report}}, whatif.FixFails, result.Failed, "does not hold"},
		{"expect hides no harm", "expect=overlap", trials{harmful}, trials{harmful}, whatif.FixFails, result.Failed, "does not hold"},
		{"safer than expected", "expect=overlap", trials{harmful}, trials{safe}, whatif.FixHolds, result.Failed, "expected overlap, and found none"},
		{"trades harm for a hang", "seed=1", trials{harmful}, trials{violated(checkers.Stuck)}, whatif.FixFails, result.Failed, "it showed stuck"},
		{"no harm to stop", "seed=1", trials{overlap}, trials{overlap}, whatif.FixFails, result.Failed, "does not hold"},
		{"not reproduced", "seed=1", trials{harmful, safe}, trials{safe, safe}, whatif.NotReproduced, result.Failed, "did not reproduce"},
		{"another incident", "seed=1", trials{violated(checkers.Stuck)}, trials{safe}, whatif.NotReproduced, result.Failed, "showed stuck"},
		{"doubtful incident", "seed=1", trials{doubtful}, trials{safe}, whatif.FixInconclusive, result.NoVerdict, "the incident had no verdict"},
		{"doubtful fix", "seed=1", trials{harmful, harmful}, trials{safe, doubtful}, whatif.FixInconclusive, result.NoVerdict, "the fix had no verdict in 1 of 2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			script := slices.Concat(c.incident, c.fix)
			runner := oracle(func(scenario.Scenario) (r result.Result) { r, script = script[0], script[1:]; return r })
			got, err := whatif.Compare(t.Context(), whatif.Options{Runner: runner, Repeat: len(c.fix)}, incident(checkers.Overlap), c.change)
			if says := report.FixSummary(got); err != nil || got.Outcome() != c.outcome || got.Status() != c.status || !strings.Contains(says, c.says) {
				t.Errorf("got %s, status %d, %q, %v; want %s, status %d, %q", got.Outcome(), got.Status(), says, err, c.outcome, c.status, c.says)
			}
		})
	}
}

func TestAnIncidentThatIsSafeAsExpectedProvesNoFix(t *testing.T) {
	got, err := whatif.Compare(t.Context(), whatif.Options{Runner: oracle(func(scenario.Scenario) result.Result { return safe })}, incident(), "seed=1")
	if err != nil || got.Outcome() != whatif.NotReproduced || got.Status() != result.Failed {
		t.Errorf("got %s, status %d, %v", got.Outcome(), got.Status(), err)
	}
}

func sweep(ctx context.Context, runner oracle, s scenario.Scenario, text string) (whatif.Sweeping, error) {
	r, err := whatif.ParseRange(text)
	if err != nil {
		return whatif.Sweeping{}, err
	}
	return whatif.Sweep(ctx, whatif.Options{Runner: runner}, s, r)
}

func TestSweep(t *testing.T) {
	crowded := harmfulIf(func(s scenario.Scenario) bool { return s.Workload.Clients > 12 })
	window := harmfulIf(func(s scenario.Scenario) bool { return s.Workload.Clients > 5 && s.Workload.Clients < 12 })
	patchy := oracle(func(s scenario.Scenario) result.Result {
		if n := s.Workload.Clients; n == 12 || n == 13 {
			return doubtful
		}
		return crowded(s)
	})
	for _, c := range []struct {
		values string
		runner oracle
		status result.Status
		says   string
	}{
		{"workload.downstream=1s..60s", outlasts, result.Passed, "safe until workload.downstream is 29s, violated from 31s"},
		{"workload.downstream=0..1h", outlasts, result.Passed, "safe until workload.downstream is 20s, violated from 40s"},
		{"workload.downstream=1s..24h", outlasts, result.Passed, "safe until workload.downstream is 28s, violated from 32s"},
		{"workload.downstream=28s..32s", outlasts, result.Passed, "safe until workload.downstream is 29.4s, violated from 30.6s"},
		{"lock.lease=2m..10s", outlasts, result.Passed, "violated until lock.lease is 38s, safe from 42s"},
		{"workload.clients=2..1000", crowded, result.Passed, "safe until workload.clients is 12, violated from 13"},
		{"workload.clients=2..20", window, result.Passed, "no one threshold: the verdict changes 2 times as workload.clients rises"},
		{"workload.clients=2..20", patchy, result.NoVerdict, "safe until workload.clients is 11, violated from 14; no verdict at 12, 13"},
		{"workload.clients=12..13", patchy, result.NoVerdict, "no verdict at any value of workload.clients that was tried"},
		{"workload.clients=2..4", crowded, result.Failed, "no threshold: safe with workload.clients at 3 values from 2 to 4"},
		{"workload.downstream=25s..30s", outlasts, result.Failed, "no threshold: safe with workload.downstream at 9 values from 25s to 29.4s"},
		{"lock.lease=1s..20s", outlasts, result.Passed, "no threshold: violated with lock.lease at 9 values from 1s to 20s"},
		{"seed=0..9223372036854775807", outlasts, result.Passed, "no threshold: violated with seed at 9 values from 0 to 9223372036854775807"},
	} {
		got, err := sweep(t.Context(), c.runner, incident(checkers.Overlap), c.values)
		if says := report.SweepSummary(got); err != nil || says != c.says || got.Status() != c.status || len(got.Trials()) > 30 {
			t.Errorf("%s: got %q, status %d, %d trials, %v; want %q, status %d", c.values, says, got.Status(), len(got.Trials()), err, c.says, c.status)
		}
	}
}

func TestASweepWithNoExpectMustBeSafeThroughout(t *testing.T) {
	for values, want := range map[string]result.Status{"workload.downstream=1s..20s": result.Passed, "workload.downstream=1s..40s": result.Failed} {
		if got, err := sweep(t.Context(), outlasts, incident(), values); err != nil || got.Status() != want {
			t.Errorf("%s: got status %d, %v; want %d", values, got.Status(), err, want)
		}
	}
}

func TestAnInterruptedSweepGivesNoAnswer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got, err := sweep(ctx, outlasts, incident(), "lock.lease=1s..2m"); !errors.Is(err, context.Canceled) || got.Status() != result.NoVerdict {
		t.Errorf("got status %d, %v", got.Status(), err)
	}
}

func TestAnInterruptedSweepKeepsWhatItFound(t *testing.T) {
	for want, expect := range map[result.Status][]checkers.Kind{result.Failed: nil, result.NoVerdict: {checkers.Stuck}} {
		ctx, cancel := context.WithCancel(t.Context())
		trials, s := 0, incident()
		s.Expect = expect
		got, err := sweep(ctx, oracle(func(scenario.Scenario) result.Result {
			if trials++; trials > 2 {
				cancel()
			}
			return harmful
		}), s, "workload.downstream=1s..20s")
		if cancel(); err == nil || len(got.Trials()) != 2 || got.Status() != want {
			t.Errorf("got %d trials, status %d, %v; want status %d", len(got.Trials()), got.Status(), err, want)
		}
	}
}
