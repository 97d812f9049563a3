package cluster

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/chaoslock/chaoslock/faults"
)

// redisPair is a primary and one asynchronous replica. A client's one endpoint follows a promotion.
type redisPair struct {
	independent
	primary atomic.Int32
	// public[i] is where the other node reaches node i.
	public [2]string
}

func newRedisPair(c *Cluster) layout { return &redisPair{independent: independent{c}} }

func (p *redisPair) roles() (primary, replica *node) {
	i := p.primary.Load()
	return p.nodes[i], p.nodes[1-i]
}

func (p *redisPair) wire() (err error) {
	for i, n := range p.nodes {
		if p.public[i], err = p.peerLink(n, 0, nil, p.nodes[1-i]); err != nil {
			return err
		}
	}
	return nil
}

func (p *redisPair) form(ctx context.Context) error {
	p.primary.Store(0)
	if err := p.independent.form(ctx); err != nil {
		return err
	}
	return p.follow(ctx)
}

func (p *redisPair) rejoin(ctx context.Context, _ *node) error { return p.follow(ctx) }

// follow makes the replica replicate, and waits until it does unless a fault is in the way.
func (p *redisPair) follow(ctx context.Context) error {
	primary, replica := p.roles()
	if !replica.alert() {
		replica.behind.Store(true)
		return nil
	}
	return replicate(ctx, primary, replica, p.public[primary.index], p.quorum())
}

func replicate(ctx context.Context, primary, replica *node, via string, wait bool) error {
	host, port, _ := net.SplitHostPort(via)
	// Detaching first makes a replica that has lost its primary reconnect now, not on its next one-second tick.
	if err := redisDo(ctx, replica, "REPLICAOF NO ONE", "REPLICAOF "+host+" "+port); err != nil || !wait {
		return err
	}
	// "Link up" comes before writes flow, so wait for one to arrive.
	return await(ctx, adminTimeout, func(ctx context.Context) error {
		if err := askForAck(ctx, replica); err != nil {
			return err
		}
		return withRedis(ctx, primary, func(c *redis.Client) error {
			for range 2 { // the first may have gone in the snapshot, which says nothing of the stream
				if err := c.Incr(ctx, "chaoslock:canary").Err(); err != nil {
					return err
				}
				if n, err := c.Wait(ctx, 1, 10*time.Millisecond).Result(); err != nil || n < 1 {
					return cmp.Or(err, fmt.Errorf("%s does not replicate through the link at %s", replica.name, via))
				}
			}
			return c.Del(ctx, "chaoslock:canary").Err()
		})
	})
}

// askForAck has a replica acknowledge now. After a sync the primary sends nothing until it does, which can take a second.
// The command gets no reply, so go-redis cannot send it.
func askForAck(ctx context.Context, replica *node) error {
	conn, done, err := dial(ctx, replica.addr())
	if err != nil {
		return err
	}
	defer done()
	_, err = io.WriteString(conn, "REPLCONF GETACK *\r\n")
	return err
}

func (p *redisPair) connect(c *Client) ([]string, error) {
	link, err := c.open(faults.LinkConfig{Upstream: func() string { return p.nodes[p.primary.Load()].addr() }})
	if err != nil {
		return nil, err
	}
	for _, n := range p.nodes {
		c.paths[n] = faults.Path{Link: link, Server: n.addr()}
	}
	return []string{link.Addr()}, nil
}

func (p *redisPair) role(_ context.Context, name string) ([]*node, error) {
	primary, replica := p.roles()
	if name == "replica" {
		return []*node{replica}, nil
	}
	return []*node{primary}, nil
}

func (p *redisPair) touches(n *node) bool                 { return n.index == int(p.primary.Load()) }
func (p *redisPair) reaches(usable func(*node) bool) bool { return usable(p.nodes[p.primary.Load()]) }

// quorum needs both, since a lock may wait for the replica.
func (p *redisPair) quorum() bool {
	primary, replica := p.roles()
	return primary.serving() && replica.serving() && !p.peers[primary.index].Blocked(peerPatience)
}

// promote sends new connections to the replica. An old primary that still lives becomes its replica,
// and answers READONLY to the clients that can still reach it.
func (p *redisPair) promote(ctx context.Context, replica *node) (string, error) {
	if err := cmp.Or(redisDo(ctx, replica, "REPLICAOF NO ONE"), isPrimary(ctx, replica)); err != nil {
		return "", fmt.Errorf("promoting %s: %w", replica.name, err)
	}
	old, _ := p.roles()
	p.primary.Store(int32(replica.index))
	for _, c := range p.clients {
		if !old.alert() || c.paths[old].Impaired() {
			c.paths[old].Reset()
		}
	}
	return replica.name + " now answers as the primary", p.follow(ctx)
}

func isPrimary(ctx context.Context, n *node) error {
	return withRedis(ctx, n, func(c *redis.Client) error {
		role, err := c.Do(ctx, "ROLE").Slice()
		if err == nil && role[0] != "master" {
			return fmt.Errorf("its role is %v", role[0])
		}
		return err
	})
}
