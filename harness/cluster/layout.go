package cluster

import (
	"context"
	"slices"

	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/faults/wire"
)

// layout is the part of a running cluster that differs by topology. Each embeds independent, and replaces what it must.
type layout interface {
	// wire opens the links between servers, before any is created.
	wire() error
	// form takes running nodes in any state to the topology's starting shape, with no data.
	form(ctx context.Context) error
	// rejoin brings back a node that has just restarted.
	rejoin(ctx context.Context, n *node) error
	// connect gives a client its links, and returns the addresses that it is told.
	connect(c *Client) ([]string, error)

	// role returns the nodes that now have it.
	role(ctx context.Context, name string) ([]*node, error)
	promote(ctx context.Context, n *node) (proof string, err error)

	// touches reports whether a fault on the node can cost a client its lock.
	touches(n *node) bool
	quorum() bool
	// reaches reports whether a client that can use only these nodes can use the cluster.
	reaches(usable func(*node) bool) bool
}

// independent is servers that know nothing of each other: a single one, or Redlock's.
type independent struct{ *Cluster }

func newIndependent(c *Cluster) layout { return independent{c} }

func (independent) wire() error                                    { return nil }
func (independent) rejoin(context.Context, *node) error            { return nil }
func (independent) promote(context.Context, *node) (string, error) { return "", faults.ErrNoEffect }
func (independent) touches(*node) bool                             { return true }

func (l independent) form(ctx context.Context) error {
	return l.eachNode(func(n *node) error { return n.wipe(ctx) })
}

func (l independent) connect(c *Client) ([]string, error) { return c.linkTo(l.nodes, nil) }

func (l independent) role(_ context.Context, name string) ([]*node, error) {
	return share(l.nodes, name), nil
}

func (l independent) quorum() bool                         { return l.reaches((*node).serving) }
func (l independent) reaches(usable func(*node) bool) bool { return most(l.nodes, usable) }

// share picks a role's nodes from a list in which the leader, if any, is first.
func share(nodes []*node, role string) []*node {
	majority := len(nodes)/2 + 1
	switch role {
	case "majority":
		return nodes[:majority]
	case "minority":
		return nodes[majority:]
	case "follower":
		return nodes[1:2]
	}
	return nodes[:1]
}

func most(nodes []*node, ok func(*node) bool) bool {
	return 2*len(slices.DeleteFunc(slices.Clone(nodes), ok)) < len(nodes)
}

// editor returns the bytes to give a client in place of a reply from a node.
type editor func(from *node, reply wire.Piece) []byte
