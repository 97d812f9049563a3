package harness

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/harness/cluster"
	"github.com/chaoslock/chaoslock/harness/driver"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/scenario"
	"github.com/chaoslock/chaoslock/internal/suggest"
)

// plan is a valid scenario, with what its names stand for.
type plan struct {
	scenario.Scenario
	topology *cluster.Topology
	kind     lock.Kind
	// shareable says that its faults leave the servers fit for other trials at the same time.
	shareable bool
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
	if p.topology, err = p.topology.Sized(s.Nodes); err != nil {
		return p, s.ErrorAt("nodes", err)
	}
	if s.Lock.Kind == "" && !s.Workload.Does(scenario.Acquire) {
		p.kind = noLock
	} else if p.kind, err = FindLock(r.Locks, s.Lock.Kind); err == nil {
		err = RunsOn(p.kind, s.Topology)
	}
	if err != nil {
		return p, s.ErrorAt("lock.kind", err)
	}
	if err := s.Validate(); err != nil {
		return p, err
	}
	for i, f := range s.Faults {
		if err := p.checkTargets(fmt.Sprintf("faults.%d", i), f); err != nil {
			return p, err
		}
	}
	p.shareable = p.topology.Shareable(s.Faults)
	return p, p.checkMessages()
}

// FindLock returns the lock of that name, or an error that suggests one.
func FindLock(locks []lock.Kind, name string) (lock.Kind, error) {
	names := make([]string, len(locks))
	for i, k := range locks {
		if names[i] = k.Name; k.Name == name {
			return k, nil
		}
	}
	if name == driver.Name {
		return lock.Kind{}, errors.New("the lock is a driver's; give its command after --")
	}
	return lock.Kind{}, suggest.Unknown("lock", name, names)
}

// RunsOn returns an error unless the lock suits the topology.
func RunsOn(k lock.Kind, topology string) error {
	if k.Topologies == nil || slices.Contains(k.Topologies, topology) {
		return nil
	}
	return fmt.Errorf("%s does not run on the topology %s; it needs %s", k.Name, topology, strings.Join(k.Topologies, " or "))
}

// targets gives what the topology and the workload offer to a fault. Of the clients it has one, and those that f names.
func (p plan) targets(f faults.Fault) map[string]faults.Ability {
	const aClient = faults.HasLinks | faults.Killable | faults.Pausable | faults.Cancellable
	targets := p.topology.Targets()
	targets[scenario.Downstream], targets[scenario.Holder], targets[allClients], targets["client-0"] = faults.HasLinks, aClient, aClient, aClient
	if p.Workload.Resource == scenario.MySQL {
		targets[scenario.Database] = faults.HasLinks
	}
	for _, name := range slices.Concat(f.On, f.From) {
		if _, ok := scenario.ClientTarget(name); ok {
			targets[name] = aClient
		}
	}
	return targets
}

func (p plan) checkTargets(path string, f faults.Fault) error {
	targets := p.targets(f)
	names := slices.Sorted(maps.Keys(targets))
	for i, name := range slices.Concat(f.On, f.From) {
		at := fmt.Sprint(path, ".on.", i)
		if i >= len(f.On) {
			at = fmt.Sprint(path, ".from.", i-len(f.On))
		}
		allows, known := targets[name]
		switch {
		case !known:
			return p.ErrorAt(at, fmt.Errorf("the topology %s has %w", p.Topology, suggest.Unknown("target", name, names)))
		case len(f.From) > 0 && (name == scenario.Downstream || name == replication):
			return p.ErrorAt(at, fmt.Errorf("%s is a link, and `from` needs servers or clients on both sides", name))
		case f.Suits(allows):
			continue
		}
		what := strings.Join(append([]string{f.Do}, f.Given()...), " with ")
		if names = slices.DeleteFunc(names, func(name string) bool { return !f.Suits(targets[name]) }); len(names) == 0 {
			return p.ErrorAt(at, fmt.Errorf("nothing in the topology %s can take this fault (%s)", p.Topology, what))
		}
		return p.ErrorAt(at, fmt.Errorf("%s cannot take this fault (%s); choose from %s", name, what, strings.Join(names, ", ")))
	}
	if len(f.From) == 0 {
		return nil
	}
	both, servers := slices.Concat(f.On, f.From), p.topology.Targets()
	servers[scenario.Database] = targets[scenario.Database]
	clients := len(slices.DeleteFunc(slices.Clone(both), func(name string) bool { return servers[name] != 0 }))
	if clients == len(both) || clients == 0 && !p.topology.HasPeers() {
		return p.ErrorAt(path+".from", fmt.Errorf("no link lies between %s and %s", strings.Join(f.On, ", "), strings.Join(f.From, ", ")))
	}
	return nil
}

func (p plan) checkMessages() error {
	messages, nodes := append([]string{faults.Any}, p.topology.Protocol().Names...), p.topology.Nodes()
	if p.Workload.Resource == scenario.MySQL {
		messages, nodes = append(messages, databaseTopology.Protocol().Names...), append(nodes, scenario.Database)
	}
	for path, t := range p.Triggers() {
		if name := t.Message(); name != "" && !slices.Contains(messages, name) {
			field := ".request"
			if t.Reply != "" {
				field = ".reply"
			}
			return p.ErrorAt(path+field, fmt.Errorf("%s has %w", p.topology.Server(), suggest.Unknown("message", name, messages)))
		} else if t.Server != "" && !slices.Contains(nodes, t.Server) {
			return p.ErrorAt(path+".server", suggest.Unknown("server", t.Server, nodes))
		}
	}
	return nil
}
