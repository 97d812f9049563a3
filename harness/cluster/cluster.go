package cluster

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/chaoslock/chaoslock/faults"
)

const loopback = "127.0.0.1"

// Cluster is a running topology, lent to one trial at a time.
type Cluster struct {
	Topology *Topology
	Runtime  Runtime

	runtime runtime
	nodes   []*node
	layout  layout
	// links holds each client's links, one for each of its endpoints.
	links [][]*faults.Link
}

// create makes the cluster's instances. After an error, the caller must still remove it.
func (c *Cluster) create(ctx context.Context) error {
	c.layout = c.Topology.layout(c)
	for i := range c.Topology.nodes {
		port, err := reservePort()
		if err != nil {
			return err
		}
		c.nodes = append(c.nodes, &node{
			name: fmt.Sprintf("%s-%d", c.Topology.Server(), i), cluster: c,
			port: port, addr: net.JoinHostPort(loopback, strconv.Itoa(port.number)),
		})
	}
	return c.eachNode(func(n *node) (err error) {
		n.instance, err = c.runtime.create(ctx, n.name, n.server(), n.port.number)
		return err
	})
}

// prepare takes a new or used cluster to its starting state.
func (c *Cluster) prepare(ctx context.Context) error {
	err := c.eachNode(func(n *node) error {
		if n.up.Load() {
			return nil
		}
		return n.boot(ctx)
	})
	if err != nil {
		return err
	}
	return c.layout.form(ctx)
}

func (c *Cluster) eachNode(f func(*node) error) error {
	var group errgroup.Group
	for _, n := range c.nodes {
		group.Go(func() error { return f(n) })
	}
	return group.Wait()
}

// Connect gives one more client its links, one for each endpoint.
func (c *Cluster) Connect() ([]*faults.Link, error) {
	c.links = append(c.links, nil)
	links := &c.links[len(c.links)-1]
	for i := range c.layout.fronts() {
		link, err := faults.NewLink(loopback, func() string { return c.layout.fronts()[i].addr })
		if err != nil {
			return nil, err
		}
		*links = append(*links, link)
	}
	return *links, nil
}

func (c *Cluster) clientLinks() []*faults.Link { return slices.Concat(c.links...) }

// Disconnect closes every client's links.
func (c *Cluster) Disconnect() {
	for _, l := range c.clientLinks() {
		l.Close()
	}
	c.links = nil
}

// Target resolves one of the topology's Targets.
func (c *Cluster) Target(name string) faults.Target { return c.layout.target(name) }

// Degraded reports whether the servers lack a quorum.
func (c *Cluster) Degraded() bool { return !c.layout.quorum() }

// FrontDown reports whether a server that clients talk to is down.
func (c *Cluster) FrontDown() bool {
	return slices.ContainsFunc(c.layout.fronts(), func(n *node) bool { return !n.up.Load() })
}

// Cost is about how long the fault takes to apply and heal here, at any time scale.
func (c *Cluster) Cost(f faults.Fault) time.Duration {
	kind, _ := f.Kind()
	if _, ours := c.Topology.Targets[f.On]; !ours || kind.Needs == faults.HasLinks {
		return 0
	}
	switch {
	case kind.Needs == faults.Promotable:
		return 20 * time.Millisecond
	case kind.Needs == faults.Restartable || f.Heals():
		return 2*c.runtime.cost() + c.Topology.server.startCost
	}
	return c.runtime.cost()
}

// Healthy returns an error if a server has died that no fault killed.
func (c *Cluster) Healthy(ctx context.Context) error {
	return c.eachNode(func(n *node) error {
		if !n.up.Load() {
			return nil
		}
		if err := n.ping(ctx); err != nil {
			return fmt.Errorf("%s stopped answering, and no fault was aimed at it: %w", n.name, err)
		}
		return nil
	})
}

// Logs returns what each server has printed since the last call, by its name.
func (c *Cluster) Logs(ctx context.Context) (map[string][]byte, error) {
	logs := map[string][]byte{}
	for _, n := range c.nodes {
		log, err := n.instance.logs(ctx)
		if err != nil {
			return logs, fmt.Errorf("reading the log of %s: %w", n.name, err)
		}
		logs[n.name] = log
	}
	return logs, nil
}

func (c *Cluster) remove(ctx context.Context) error {
	c.Disconnect()
	c.layout.close()
	return c.eachNode(func(n *node) error {
		defer n.port.release()
		if n.instance == nil {
			return nil
		}
		return n.instance.remove(ctx)
	})
}
