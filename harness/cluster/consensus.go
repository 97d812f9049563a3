package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/chaoslock/chaoslock/faults"
)

// consensus is servers that elect a leader, and share their data.
type consensus struct {
	independent
	// status succeeds if the node is serving clients, and says whether it leads.
	status func(context.Context, *node) (leads bool, err error)
}

func (l consensus) awaitServing(ctx context.Context, n *node) error {
	err := await(ctx, startTimeout, func(ctx context.Context) error {
		_, err := l.status(ctx, n)
		return err
	})
	if err != nil {
		return fmt.Errorf("%s has not joined a quorum: %w", n.name, err)
	}
	return nil
}

// form tries the wipe again, since an election that the last trial set off may still interrupt it.
func (l consensus) form(ctx context.Context) error {
	return await(ctx, startTimeout, func(context.Context) error {
		if err := l.eachNode(func(n *node) error { return l.awaitServing(ctx, n) }); err != nil {
			return errors.Join(err, errExited)
		}
		return l.nodes[0].wipe(ctx)
	})
}

func (l consensus) rejoin(ctx context.Context, n *node) error {
	if !l.linkedToMost(n, l.nodes) || !l.quorum() {
		return nil
	}
	return l.awaitServing(ctx, n)
}

// role asks only nodes that are in touch with a majority, since one that is cut off may still think that it leads.
func (l consensus) role(ctx context.Context, name string) ([]*node, error) {
	if len(l.nodes) == 1 {
		return l.nodes, nil
	} else if !l.quorum() {
		return nil, fmt.Errorf("%w: with no quorum, nobody is the %s", faults.ErrNoEffect, name)
	}
	var leader *node
	err := await(ctx, adminTimeout, func(ctx context.Context) error {
		for _, leader = range l.nodes {
			if l.linkedToMost(leader, l.nodes) {
				if leads, _ := l.status(ctx, leader); leads {
					return nil
				}
			}
		}
		return errors.New("no leader was elected")
	})
	return share(append([]*node{leader}, l.others(leader)...), name), err
}

func (l consensus) quorum() bool { return l.stableMajority(l.nodes) }

func (c *Cluster) linkedToMost(n *node, nodes []*node) bool {
	return most(nodes, func(other *node) bool { return c.linked(n, other) })
}

// stableMajority reports whether most of the nodes are linked to each other, and the rest to none of those.
// A node that is linked to only some can unseat one leader after another.
func (c *Cluster) stableMajority(nodes []*node) bool {
	return slices.ContainsFunc(nodes, func(n *node) bool {
		inside := func(other *node) bool { return c.linked(n, other) }
		for _, a := range nodes {
			for _, b := range nodes {
				if inside(a) && c.linked(a, b) != inside(b) {
					return false
				}
			}
		}
		return most(nodes, inside)
	})
}
