package whatif

import (
	"context"
	"slices"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/harness/scenario"
)

// Compare runs the incident beside the fix that the changes, each a PATH=VALUE, make of it.
// The fix must be safe. If the changes give it an expect, it must show those violations and no others.
// A bad change gives a *scenario.Error, before anything runs.
func Compare(ctx context.Context, o Options, incident scenario.Scenario, changes ...string) (Comparison, error) {
	c := Comparison{Changes: changes}
	fix, err := fixOf(incident, changes)
	if err == nil {
		err = o.Runner.Validate(fix)
	}
	if err != nil {
		return c, err
	}
	if o.Repeat > 1 {
		o.progress("running %s and %s, %d times each", incident.Name, fix.Name, o.Repeat)
	}
	trials, err := o.run(ctx, incident, fix)
	c.Incident, c.Fix = trials[0], trials[1]
	return c, err
}

func fixOf(s scenario.Scenario, changes []string) (scenario.Scenario, error) {
	s.Name, s.Expect, s.Never = s.Name+"-fix", nil, nil
	s, err := s.With("--compare", changes...)
	// An expect alone lets other violations pass, and the incident's harm would be among them.
	if len(s.Expect) > 0 && s.Never == nil {
		s.Never = slices.DeleteFunc(checkers.Kinds(), func(kind checkers.Kind) bool { return slices.Contains(s.Expect, kind) })
	}
	return s, err
}
