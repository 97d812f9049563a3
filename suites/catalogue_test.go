package suites_test

import (
	"testing"

	"github.com/chaoslock/chaoslock/harness"
	"github.com/chaoslock/chaoslock/suites"
	"github.com/chaoslock/chaoslock/suites/locks"
)

func TestEveryScenarioIsValid(t *testing.T) {
	runner := harness.Runner{Locks: locks.All()}
	for _, name := range suites.Names() {
		s, err := suites.Load(name)
		if err == nil {
			err = runner.Validate(s)
		}
		if err != nil || s.Story == "" || s.Name != name {
			t.Errorf("%s: %v, with the name %q and the story %q", name, err, s.Name, s.Story)
		}
	}
}
