package harness

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/harness/cluster"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/scenario"
	"github.com/chaoslock/chaoslock/internal/suggest"
)

// plan is a valid scenario, with what its names stand for.
type plan struct {
	scenario.Scenario
	topology *cluster.Topology
	kind     lock.Kind
}

// Validate returns a *scenario.Error if Run would refuse s. It starts nothing.
func (r *Runner) Validate(s scenario.Scenario) error {
	_, err := r.plan(s)
	return err
}

func (r *Runner) plan(s scenario.Scenario) (plan, error) {
	p := plan{Scenario: s}
	var err error
	if p.topology, err = cluster.FindTopology(s.Topology); err != nil {
		return p, s.ErrorAt("topology", err)
	}
	names := make([]string, len(r.Locks))
	for i, k := range r.Locks {
		names[i] = k.Name
	}
	i := slices.Index(names, s.Lock.Kind)
	if i < 0 {
		return p, s.ErrorAt("lock.kind", suggest.Unknown("lock", s.Lock.Kind, names))
	}
	if p.kind = r.Locks[i]; !slices.Contains(p.kind.Topologies, s.Topology) {
		return p, s.ErrorAt("lock.kind", fmt.Errorf("%s does not run on the topology %s; it needs %s",
			s.Lock.Kind, s.Topology, strings.Join(p.kind.Topologies, " or ")))
	}
	if err := s.Validate(); err != nil {
		return p, err
	}
	for i, f := range s.Faults {
		if err := p.checkTarget(f); err != nil {
			return p, s.ErrorAt(fmt.Sprintf("faults.%d.on", i), err)
		}
	}
	return p, nil
}

func (p plan) checkTarget(f faults.Fault) error {
	targets := maps.Clone(p.topology.Targets)
	targets[scenario.Downstream] = faults.HasLinks
	client := "client-0" // stands for all of them in a message
	if _, ok := scenario.ClientTarget(f.On); ok {
		client = f.On
	}
	targets[client] = faults.HasLinks | faults.Killable

	allows, ok := targets[f.On]
	kind, _ := f.Kind()
	switch {
	case !ok:
		return fmt.Errorf("the topology %s has %w", p.Topology, suggest.Unknown("target", f.On, slices.Sorted(maps.Keys(targets))))
	case allows&kind.Needs == 0:
		maps.DeleteFunc(targets, func(_ string, a faults.Ability) bool { return a&kind.Needs == 0 })
		if len(targets) == 0 {
			return fmt.Errorf("the topology %s has nothing to %s", p.Topology, f.Do)
		}
		return fmt.Errorf("cannot %s %s; choose from %s", f.Do, f.On, strings.Join(slices.Sorted(maps.Keys(targets)), ", "))
	case f.Heals() && allows&kind.HealNeeds == 0:
		return fmt.Errorf("%s cannot come back from a %s, so it takes no `for` or `until`", f.On, f.Do)
	}
	return nil
}
