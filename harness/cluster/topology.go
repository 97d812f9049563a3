// Package cluster starts real servers, as containers or as local processes, and puts a link in front of each.
//
// A Pool keeps clusters warm between trials, and removes everything that it made.
package cluster

import (
	"context"
	"time"

	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/internal/suggest"
)

// Topology is a way to arrange servers.
type Topology struct {
	Name string
	// Targets are the names that a fault's On can take here, and what each allows.
	Targets map[string]faults.Ability

	server *server
	nodes  int
	layout func(*Cluster) layout
}

// layout is the part of a running cluster that differs by topology.
type layout interface {
	// form takes running nodes in any state to the topology's starting shape, with no data.
	form(ctx context.Context) error
	// fronts are the nodes that clients now talk to, one for each endpoint.
	fronts() []*node
	target(name string) faults.Target
	// rejoin brings back a node that has just restarted.
	rejoin(ctx context.Context, n *node) error
	quorum() bool
	close()
}

const aServer = faults.HasLinks | faults.Killable | faults.Restartable

var topologies = []*Topology{
	{Name: "redis", server: redisServer, nodes: 1, layout: newSingle, Targets: singleTargets},
	{Name: "redis-replica", server: redisServer, nodes: 2, layout: newRedisPair, Targets: redisPairTargets},
	{Name: "zookeeper", server: zookeeperServer, nodes: 1, layout: newSingle, Targets: singleTargets},
}

// TopologyNames lists the topologies.
func TopologyNames() []string {
	names := make([]string, len(topologies))
	for i, t := range topologies {
		names[i] = t.Name
	}
	return names
}

// FindTopology returns the topology of that name, or an error that suggests one.
func FindTopology(name string) (*Topology, error) {
	for _, t := range topologies {
		if t.Name == name {
			return t, nil
		}
	}
	return nil, suggest.Unknown("topology", name, TopologyNames())
}

// Server names the program that the topology runs.
func (t *Topology) Server() string { return t.server.name }

// MinLease is the shortest lease that the topology's servers honour reliably.
func (t *Topology) MinLease() time.Duration { return t.server.minLease }
