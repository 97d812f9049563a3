package cluster

import (
	"context"

	"github.com/chaoslock/chaoslock/faults"
)

var singleTargets = map[string]faults.Ability{"server": aServer, "primary": aServer}

// single is one server of any kind.
type single struct{ *Cluster }

func newSingle(c *Cluster) layout { return single{c} }

func (s single) form(ctx context.Context) error { return s.nodes[0].wipe(ctx) }
func (s single) fronts() []*node                { return s.nodes }
func (s single) quorum() bool                   { return s.nodes[0].up.Load() }
func (single) rejoin(context.Context, *node) error {
	return nil
}
func (single) close() {}

func (s single) target(string) faults.Target {
	return faults.Target{Links: s.clientLinks(), Node: s.nodes[0]}
}
