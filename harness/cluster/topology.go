// Package cluster starts real servers, as containers or as local processes, and puts a link on every path to each.
//
// A Pool keeps clusters warm between trials, and removes everything that it made.
package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/faults/wire"
	"github.com/chaoslock/chaoslock/internal/suggest"
)

// Topology is a way to arrange servers.
type Topology struct {
	Name string
	// MinLease is the shortest lease that its servers honour reliably.
	MinLease time.Duration
	// Recovery is about how long it takes to replace a lost leader by itself.
	Recovery time.Duration

	// servers has an entry for each node.
	servers []*server
	layout  func(*Cluster) layout
	// can is what may be done to any of its first kind of server, besides what may be done to all. roles adds the other targets.
	can   faults.Ability
	roles map[string]faults.Ability
}

const (
	anyServer = faults.HasLinks | faults.Killable | faults.Restartable | faults.Pausable
	anyRedis  = anyServer | faults.Wipeable | faults.Expires
	loneRedis = anyRedis | faults.Demotable
)

func roles(can faults.Ability, names ...string) map[string]faults.Ability {
	m := map[string]faults.Ability{}
	for _, name := range names {
		m[name] = can
	}
	return m
}

func replicaRoles(more ...string) map[string]faults.Ability {
	m := roles(anyServer, more...)
	maps.Copy(m, roles(anyRedis, "server", "primary"))
	m["replica"], m["replication"] = anyRedis|faults.Promotable, faults.HasLinks
	return m
}

func times(n int, s *server) []*server { return slices.Repeat([]*server{s}, n) }

// Where a name is listed twice, the first is its default size.
var topologies = []*Topology{
	{Name: "redis", MinLease: redisLease, servers: times(1, redisServer), layout: newIndependent, can: loneRedis, roles: roles(loneRedis, "server", "primary")},
	{Name: "redis-replica", MinLease: redisLease, servers: times(2, redisServer), layout: newRedisPair, can: anyRedis, roles: replicaRoles()},
	{
		Name: "redis-sentinel", MinLease: redisLease, servers: append(times(2, redisServer), times(3, sentinelServer)...), layout: newSentinels,
		can: anyRedis, roles: replicaRoles("sentinels", "minority", "majority"), Recovery: 3 * time.Second,
	},
	{Name: "redis-quorum", MinLease: redisLease, servers: times(5, redisServer), layout: newIndependent, can: loneRedis, roles: roles(loneRedis, "minority", "majority")},
	{Name: "redis-quorum", MinLease: redisLease, servers: times(3, redisServer), layout: newIndependent, can: loneRedis, roles: roles(loneRedis, "minority", "majority")},
	{Name: "zookeeper", MinLease: zookeeperLease, servers: times(1, zookeeperServer), layout: newIndependent, can: faults.Wipeable, roles: roles(anyServer|faults.Wipeable, "server", "primary", "leader")},
	{
		Name: "zookeeper-ensemble", MinLease: zookeeperLease, servers: times(3, zookeeperPeer), layout: newEnsemble,
		can: faults.Wipeable, roles: roles(anyServer|faults.Wipeable, "leader", "follower", "minority", "majority", Contact), Recovery: time.Second,
	},
	{Name: "etcd", MinLease: etcdLease, servers: times(1, etcdServer), layout: newEtcd, can: faults.Wipeable, roles: roles(anyServer|faults.Wipeable, "server", "primary", "leader")},
	{
		// A member that has lost its data refuses to rejoin.
		Name: "etcd-cluster", MinLease: etcdLease, servers: times(3, etcdServer), layout: newEtcd,
		roles: roles(anyServer, "leader", "follower", "minority", "majority", Contact), Recovery: time.Second,
	},
	{Name: "mysql", MinLease: redisLease, servers: times(1, mysqlServer), layout: newIndependent, can: faults.Wipeable, roles: roles(anyServer|faults.Wipeable, "server", "primary")},
	{Name: "none", MinLease: redisLease, layout: newServerless},
}

// TopologyNames lists the topologies.
func TopologyNames() []string {
	names := make([]string, len(topologies))
	for i, t := range topologies {
		names[i] = t.Name
	}
	return slices.Compact(names)
}

// FindTopology returns the topology of that name, in its default size, or an error that suggests one.
func FindTopology(name string) (*Topology, error) {
	for _, t := range topologies {
		if t.Name == name {
			return t, nil
		}
	}
	return nil, suggest.Unknown("topology", name, TopologyNames())
}

// Sized returns the same topology with that many nodes. Zero is the size that it has.
func (t *Topology) Sized(nodes int) (*Topology, error) {
	var sizes []string
	for _, other := range topologies {
		if other.Name == t.Name && (nodes == len(other.servers) || nodes == 0 && other == t) {
			return other, nil
		} else if other.Name == t.Name {
			sizes = append(sizes, fmt.Sprint(len(other.servers)))
		}
	}
	return nil, fmt.Errorf("the size of %s is %s, not %d", t.Name, strings.Join(sizes, " or "), nodes)
}

// Server names the program that the topology runs.
func (t *Topology) Server() string { return t.program().name }

func (t *Topology) program() *program {
	if len(t.servers) == 0 {
		return noProgram
	}
	return t.servers[0].program
}

// UsualLease is the shortest lease with which other people's clients behave as in production, or zero.
func (t *Topology) UsualLease() time.Duration { return t.program().usualLease }

// Lateness is how long after the end of a lease its servers may notice that.
func (t *Topology) Lateness() time.Duration { return t.program().lateness }

// Protocol is how clients talk to it.
func (t *Topology) Protocol() *wire.Protocol { return t.program().protocol }

// HasPeers reports whether its servers talk to each other.
func (t *Topology) HasPeers() bool {
	_, apart := t.layout(&Cluster{}).(independent)
	return len(t.servers) > 1 && !apart
}

// LeaseUnit is what its servers count leases in.
func (t *Topology) LeaseUnit() time.Duration { return max(t.program().leaseUnit, time.Millisecond) }

// Nodes names the servers.
func (t *Topology) Nodes() []string {
	names := make([]string, len(t.servers))
	for i, s := range t.servers {
		names[i] = fmt.Sprintf("%s-%d", s.name, i-slices.Index(t.servers, s))
	}
	return names
}

// Targets gives the names and roles of its servers, and what each allows.
func (t *Topology) Targets() map[string]faults.Ability {
	if len(t.servers) == 0 {
		return map[string]faults.Ability{}
	}
	targets := maps.Clone(t.roles)
	targets["servers"] = anyServer | t.can
	for i, name := range t.Nodes() {
		if targets[name] = anyServer; t.servers[i] == t.servers[0] {
			targets[name] |= t.can
		}
		targets["servers"] &= targets[name]
	}
	return targets
}
