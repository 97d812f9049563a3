package cluster

import (
	"context"
	"net"
	"slices"
	"time"

	"github.com/chaoslock/chaoslock/faults"
)

// peerPatience is a delay that servers take in their stride. Their timeouts are real time, and start at 200 ms.
const peerPatience = 10 * time.Millisecond

// route is the way from one member, a client or a node, to a node.
type route struct {
	from, to string
	faults.Path
}

// peerLink opens a link by which other servers reach one of a node's ports, and returns the address that they must dial.
// If several use it, greet must tell them apart.
func (c *Cluster) peerLink(to *node, port int, greet func(net.Conn) (string, []byte), from ...*node) (string, error) {
	upstream := to.addrs[port]
	link, err := faults.NewLink(faults.LinkConfig{Host: c.listenHost, Upstream: func() string { return upstream }, Greet: greet})
	if err != nil {
		return "", err
	}
	c.peerLinks = append(c.peerLinks, link)
	for _, caller := range from {
		c.peers = append(c.peers, route{caller.name, to.name, faults.Path{Link: link, Caller: caller.name}})
	}
	return net.JoinHostPort(c.dialHost, portOf(link.Addr())), nil
}

func portOf(addr string) string {
	_, port, _ := net.SplitHostPort(addr) // it is one of our own
	return port
}

func (c *Cluster) others(n *node) []*node {
	return slices.DeleteFunc(slices.Clone(c.nodes), func(other *node) bool { return other == n })
}

// linked reports whether two nodes are serving, with no fault between them that would upset them.
func (c *Cluster) linked(a, b *node) bool { return c.within(peerPatience, a, b) }

func (c *Cluster) within(patience time.Duration, a, b *node) bool {
	return a.serving() && b.serving() && !slices.ContainsFunc(c.peers, func(r route) bool {
		return (r.from == a.name && r.to == b.name || r.from == b.name && r.to == a.name) && r.Blocked(patience)
	})
}

// Contact is the role of the node that last answered the first client.
const Contact = "contact"

// Resolve turns a server's name or role into the names of nodes. It returns any other name as it is.
func (c *Cluster) Resolve(ctx context.Context, name string) ([]string, error) {
	if name == "servers" {
		return c.Topology.Nodes(), nil
	} else if _, isRole := c.Topology.roles[name]; !isRole {
		return []string{name}, nil
	} else if name == Contact {
		return []string{c.clients[0].contact().name}, nil
	}
	nodes, err := c.layout.role(ctx, name)
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = n.name
	}
	return names, err
}

// Target returns the named servers, and the paths between the members in on and those in from, or all others if that is empty.
// touches says that a fault on them may be felt by every client.
func (c *Cluster) Target(on, from []string) (t faults.Target, touches bool) {
	routes := slices.Clone(c.peers)
	for _, client := range c.clients {
		for n, path := range client.paths {
			routes = append(routes, route{client.Name, n.name, path})
		}
	}
	facing := func(name string) bool {
		return slices.Contains(from, name) || len(from) == 0 && !slices.Contains(on, name)
	}
	for _, r := range routes {
		r.Outbound, r.Inbound = slices.Contains(on, r.from) && facing(r.to), slices.Contains(on, r.to) && facing(r.from)
		if r.Outbound || r.Inbound {
			t.Paths = append(t.Paths, r.Path)
		}
	}
	for _, n := range c.nodes {
		if slices.Contains(on, n.name) {
			t.Nodes, touches = append(t.Nodes, n), touches || c.layout.touches(n)
		}
	}
	return t, touches
}

// Replication returns the path by which the present replica reaches its primary.
func (c *Cluster) Replication(ctx context.Context) ([]faults.Path, error) {
	replica, err := c.layout.role(ctx, "replica")
	if err != nil {
		return nil, err
	}
	for _, r := range c.peers {
		if r.from == replica[0].name && (r.to == c.nodes[0].name || r.to == c.nodes[1].name) {
			r.Outbound = true
			return []faults.Path{r.Path}, nil
		}
	}
	return nil, nil
}

// Disturbed reports whether a fault on the servers, or between them, may be felt by every client.
func (c *Cluster) Disturbed() bool {
	return slices.ContainsFunc(c.nodes, func(n *node) bool {
		return c.layout.touches(n) && (!n.serving() ||
			slices.ContainsFunc(c.others(n), func(other *node) bool { return c.layout.touches(other) && !c.within(0, n, other) }))
	})
}

// Degraded reports whether the servers lack a quorum.
func (c *Cluster) Degraded() bool { return !c.layout.quorum() }
