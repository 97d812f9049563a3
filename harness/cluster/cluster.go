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
	"github.com/chaoslock/chaoslock/internal/port"
)

const loopback = "127.0.0.1"

// Cluster is a running topology, as one trial sees it.
type Cluster struct {
	Topology *Topology
	Runtime  Runtime

	runtime runtime
	nodes   []*node
	layout  layout
	clients []*Client
	// trials counts those that it has been lent to.
	trials int
	// life ends at the first failure that no fault asked for, and has that as its cause.
	life context.Context
	fail context.CancelCauseFunc

	// The links between servers listen on listenHost, which the servers know as dialHost.
	listenHost, dialHost string
	peerLinks            []*faults.Link
	peers                []route

	// common is set if other trials share the servers. logged is what those had printed when this one came.
	common *common
	logged map[string][]byte
}

// create makes the cluster's links and instances. After an error, the caller must still remove it.
func (c *Cluster) create(ctx context.Context) (err error) {
	c.life, c.fail = context.WithCancelCause(context.Background())
	for i, name := range c.Topology.Nodes() {
		n := &node{name: name, index: i, server: c.Topology.servers[i], cluster: c, unwatch: func() {}}
		c.nodes = append(c.nodes, n)
		for range n.server.ports {
			reserved, err := port.Reserve()
			if err != nil {
				return err
			}
			n.ports, n.addrs = append(n.ports, reserved), append(n.addrs, net.JoinHostPort(loopback, strconv.Itoa(reserved.Number)))
		}
	}
	if c.listenHost, c.dialHost, err = c.runtime.host(ctx); err != nil {
		return err
	}
	c.layout = c.Topology.layout(c)
	if err := c.layout.wire(); err != nil {
		return err
	}
	return c.eachNode(func(n *node) error { return n.create(ctx) })
}

// prepare takes a new or used cluster to its starting state.
func (c *Cluster) prepare(ctx context.Context) error {
	for _, r := range c.peers {
		if r.Impaired() {
			r.Reset() // what an old fault held must not arrive now
		}
	}
	for _, l := range c.peerLinks {
		l.Clear()
	}
	err := c.eachNode(func(n *node) error {
		n.readOnly.Store(0)
		n.full.Store(0)
		if n.behind.Store(false); n.up.Load() {
			return n.Resume(ctx)
		}
		return n.boot(ctx)
	})
	if err != nil {
		return err
	}
	if err = c.layout.form(ctx); err != nil && c.Runtime == Docker && len(c.peers) > 0 && ctx.Err() == nil {
		return fmt.Errorf("%w; if containers cannot reach this host at %s, use --runtime process", err, c.dialHost)
	}
	return err
}

func (c *Cluster) eachNode(f func(*node) error) error {
	var group errgroup.Group
	for _, n := range c.nodes {
		group.Go(func() error { return f(n) })
	}
	return group.Wait()
}

// Cost is about how much real time the faults take here, at any time scale: to apply, to heal, and for the servers to notice.
func (c *Cluster) Cost(list []faults.Fault) time.Duration {
	targets := c.Topology.Targets()
	total, recovery := c.Topology.Lateness(), time.Duration(0)
	for _, f := range list {
		if !slices.ContainsFunc(f.On, func(name string) bool { return targets[name] != 0 }) {
			continue
		}
		var cost time.Duration
		switch recovery = c.Topology.Recovery; {
		case f.LoseData:
			cost = 3*c.runtime.cost() + c.nodes[0].server.startCost
		case f.Restarts():
			cost = 2*c.runtime.cost() + c.nodes[0].server.startCost
		case f.Do == "kill" || f.Do == "pause":
			cost = c.runtime.cost()
		case f.OnNodes():
			cost = 20 * time.Millisecond
		}
		total += time.Duration(max(f.Times, 1)) * cost
	}
	return total + recovery
}

// Logs returns what each server has printed since the last call, by its name.
func (c *Cluster) Logs(ctx context.Context) (map[string][]byte, error) {
	if c.common != nil {
		return c.common.logsSince(ctx, c.logged)
	}
	logs, err := map[string][]byte{}, c.eachNode(func(n *node) error { return n.readLog(ctx) })
	for _, n := range c.nodes {
		logs[n.name], n.earlierLog = n.earlierLog, nil
	}
	return logs, err
}

func (c *Cluster) remove(ctx context.Context) error {
	c.Disconnect()
	for _, l := range c.peerLinks {
		l.Close()
	}
	return c.eachNode(func(n *node) error {
		for _, p := range n.ports {
			defer p.Release()
		}
		return n.remove(ctx)
	})
}
