// Package whatif asks what a change to a scenario would do: whether a proposed fix holds, and at which value of a field it starts to fail.
// It writes the changed scenarios, has a runner try them, and gathers the results.
package whatif

import (
	"context"
	"fmt"
	"iter"
	"log/slog"

	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/harness/scenario"
)

// Runner is what this package needs of a *harness.Runner.
type Runner interface {
	Validate(scenario.Scenario) error
	RunAll(ctx context.Context, scenarios []scenario.Scenario, repeat, parallel int) iter.Seq2[result.Result, error]
}

// Options say how the trials are run.
type Options struct {
	Runner Runner
	// Repeat is how often each scenario is run, and Parallel how many trials run at once. Zero is one.
	Repeat, Parallel int
	// Logger receives progress. It may be nil.
	Logger *slog.Logger
}

// run returns the trials of each scenario; with an error, those that had ended.
func (o Options) run(ctx context.Context, scenarios ...scenario.Scenario) ([]Trials, error) {
	trials, repeat, ended := make([]Trials, len(scenarios)), max(o.Repeat, 1), 0
	for r, err := range o.Runner.RunAll(ctx, scenarios, repeat, max(o.Parallel, 1)) {
		i := ended / repeat
		if err != nil {
			return trials, fmt.Errorf("running %s: %w", scenarios[i].Name, err)
		}
		trials[i] = append(trials[i], r)
		ended++
	}
	return trials, nil
}

func (o Options) progress(format string, args ...any) {
	if o.Logger != nil {
		o.Logger.Info(fmt.Sprintf(format, args...))
	}
}
