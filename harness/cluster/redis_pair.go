package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/chaoslock/chaoslock/faults"
)

var redisPairTargets = map[string]faults.Ability{
	"server": aServer, "primary": aServer, "replica": aServer | faults.Promotable, "replication": faults.HasLinks,
}

// redisPair is a primary and one asynchronous replica. A client's one endpoint follows a promotion.
type redisPair struct {
	*Cluster
	primary atomic.Int32
	// uplinks[i] is how node i reaches the other while it is the replica.
	uplinks []*faults.Link
	// dialHost is the name by which the servers reach those links.
	dialHost string
}

func newRedisPair(c *Cluster) layout { return &redisPair{Cluster: c} }

func (p *redisPair) roles() (primary, replica *node, replication *faults.Link) {
	i := p.primary.Load()
	return p.nodes[i], p.nodes[1-i], p.uplinks[1-i]
}

func (p *redisPair) form(ctx context.Context) error {
	p.close()
	p.primary.Store(0)
	listen, dial, err := p.runtime.host(ctx)
	if err != nil {
		return err
	}
	p.dialHost = dial
	for i, n := range p.nodes {
		link, err := faults.NewLink(listen, func() string { return p.nodes[1-i].addr })
		if err != nil {
			return err
		}
		p.uplinks = append(p.uplinks, link)
		if err := redisDo(ctx, n.addr, "REPLICAOF", "NO", "ONE"); err != nil {
			return fmt.Errorf("detaching %s: %w", n.name, err)
		}
		if err := n.wipe(ctx); err != nil {
			return err
		}
	}
	return p.follow(ctx)
}

// follow makes the replica replicate, and waits until it does unless a fault is in the way.
func (p *redisPair) follow(ctx context.Context) error {
	primary, replica, replication := p.roles()
	if !replica.up.Load() {
		return nil
	}
	_, port, _ := net.SplitHostPort(replication.Addr())
	// Detaching first makes a replica that has lost its primary reconnect now, not on its next one-second tick.
	for _, to := range [][2]string{{"NO", "ONE"}, {p.dialHost, port}} {
		if err := redisDo(ctx, replica.addr, "REPLICAOF", to[0], to[1]); err != nil {
			return fmt.Errorf("pointing %s at %s: %w", replica.name, primary.name, err)
		}
	}
	if !p.quorum() {
		return nil
	}
	// "Link up" comes before writes flow, so wait for one to arrive.
	err := await(ctx, 15*time.Second, func(ctx context.Context) error {
		if err := askForAck(ctx, replica.addr); err != nil {
			return err
		}
		return withRedis(ctx, primary.addr, func(c *redis.Client) error {
			for range 2 { // the first may have gone in the snapshot, which says nothing of the stream
				if err := c.Incr(ctx, "chaoslock:canary").Err(); err != nil {
					return err
				}
				if n, err := c.Wait(ctx, 1, 10*time.Millisecond).Result(); err != nil || n < 1 {
					return cmp.Or(err, fmt.Errorf("%s does not replicate through the link at %s", replica.name, net.JoinHostPort(p.dialHost, port)))
				}
			}
			return nil
		})
	})
	if err != nil && p.Runtime == Docker && ctx.Err() == nil {
		return fmt.Errorf("%w; if containers cannot reach this host, use --runtime process", err)
	}
	return err
}

// askForAck has a replica acknowledge now. After a sync the primary sends nothing until it does, which can take a second.
// The command gets no reply, so go-redis cannot send it.
func askForAck(ctx context.Context, addr string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return err
	}
	_, err = io.WriteString(conn, "REPLCONF GETACK *\r\n")
	return errors.Join(err, conn.Close())
}

func (p *redisPair) rejoin(ctx context.Context, _ *node) error { return p.follow(ctx) }

func (p *redisPair) fronts() []*node { return []*node{p.nodes[p.primary.Load()]} }

func (p *redisPair) quorum() bool {
	primary, replica, replication := p.roles()
	return primary.up.Load() && replica.up.Load() && !replication.Impaired()
}

func (p *redisPair) target(name string) faults.Target {
	primary, replica, replication := p.roles()
	if name == "replica" || name == "replication" {
		return faults.Target{Links: []*faults.Link{replication}, Node: promotable{replica, p}, Clients: []string{}}
	}
	return faults.Target{Links: append(p.clientLinks(), replication), Server: primary.addr, Node: primary}
}

func (p *redisPair) close() {
	for _, l := range p.uplinks {
		l.Close()
	}
	p.uplinks = nil
}

type promotable struct {
	*node
	pair *redisPair
}

// Promote moves the clients to the replica. An old primary that still lives becomes its replica.
func (r promotable) Promote(ctx context.Context) (string, error) {
	if !r.up.Load() {
		return "", fmt.Errorf("%w: the replica is down", faults.ErrNoEffect)
	}
	err := withRedis(ctx, r.addr, func(c *redis.Client) error {
		if err := c.Do(ctx, "REPLICAOF", "NO", "ONE").Err(); err != nil {
			return err
		}
		role, err := c.Do(ctx, "ROLE").Slice()
		if err == nil && role[0] != "master" {
			return fmt.Errorf("its role is still %v", role[0])
		}
		return err
	})
	if err != nil {
		return "", fmt.Errorf("promoting %s: %w", r.name, err)
	}
	r.pair.primary.Store(1 - r.pair.primary.Load())
	for _, l := range r.pair.clientLinks() {
		l.Reset()
	}
	return r.name + " now answers as the primary", r.pair.follow(ctx)
}
