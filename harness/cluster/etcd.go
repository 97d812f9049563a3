package cluster

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/chaoslock/chaoslock/faults/wire"
)

// etcdLease leaves room for its client, which renews on a half-second tick.
const etcdLease = 2 * time.Second

var etcdServer = &server{
	name: "etcd", ports: 2, startCost: 300 * time.Millisecond,
	program: &program{
		name: "etcd", image: "bitnamilegacy/etcd:3.6.4-debian-12-r4", protocol: wire.Etcd,
		leaseUnit: time.Second, lateness: 500 * time.Millisecond,
		installed: func() error { return onPath("etcd", "etcd-server", "etcd") },
	},
	command: func(n *node, p place) command {
		e := n.cluster.layout.(*etcd)
		var members []string
		for i, member := range e.nodes {
			members = append(members, member.name+"=http://"+e.public[i])
		}
		return command{args: []string{
			"etcd", "--name", n.name, "--data-dir", path.Join(p.dir, "data"),
			"--listen-client-urls", "http://" + net.JoinHostPort(p.host, n.port(0)), "--advertise-client-urls", "http://" + n.addr(),
			"--listen-peer-urls", "http://" + net.JoinHostPort(p.host, n.port(1)), "--initial-advertise-peer-urls", "http://" + e.public[n.index],
			"--initial-cluster", strings.Join(members, ","), "--heartbeat-interval", "20", "--election-timeout", "200", "--pre-vote", "--unsafe-no-fsync",
		}}
	},
	// The client port is silent until there is a quorum.
	ping: func(ctx context.Context, n *node) error {
		conn, done, err := dial(ctx, n.addrs[1])
		if err != nil {
			return err
		}
		defer done()
		_, _ = io.WriteString(conn, "GET /version HTTP/1.0\r\n\r\n") // a failure shows in the reply
		if status, err := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(status, " 200 ") {
			return errors.Join(fmt.Errorf("it answered %q", status), err)
		}
		return nil
	},
	wipe: func(ctx context.Context, n *node) error {
		return withEtcd(n, func(c *clientv3.Client) error {
			_, err := c.Delete(ctx, "", clientv3.WithPrefix()) // leases run out by themselves
			return err
		})
	},
}

func withEtcd(n *node, f func(*clientv3.Client) error) error {
	client, err := clientv3.New(clientv3.Config{Endpoints: []string{n.addr()}, Logger: zap.NewNop()})
	if err != nil {
		return err
	}
	defer client.Close()
	return f(client)
}

func etcdStatus(ctx context.Context, n *node) (leads bool, err error) {
	err = withEtcd(n, func(c *clientv3.Client) error {
		status, err := c.Status(ctx, n.addr())
		if err == nil && status.Leader == 0 {
			return errors.New("it has no leader")
		}
		leads = err == nil && status.Leader == status.Header.MemberId
		return err
	})
	return leads, err
}

// etcd is one member or several. A member's id is a hash of its address, so each has one link for all of its peers.
type etcd struct {
	consensus
	public []string

	mu sync.Mutex
	// names gives the peer that has each member id, as far as it has been seen.
	names map[string]string
}

func newEtcd(c *Cluster) layout {
	return &etcd{consensus: consensus{independent{c}, etcdStatus}, public: make([]string, len(c.nodes)), names: map[string]string{}}
}

func (e *etcd) wire() (err error) {
	if len(e.nodes) > 1 && e.listenHost != e.dialHost {
		return errors.New("this Docker engine hides which container a connection comes from, which etcd-cluster must know; use --runtime process")
	}
	for i, n := range e.nodes {
		greet := func(conn net.Conn) (string, []byte) { return e.greet(n, conn) }
		if e.public[i], err = e.peerLink(n, 1, greet, e.others(n)...); err != nil {
			return err
		}
	}
	return nil
}

var memberID = regexp.MustCompile(`X-Server-From: (\w+)\r\n`)

// greet names a peer by its member id. That must first be learnt, and a forwarded lease renewal has none,
// so failing that it asks who owns the socket, which is slower.
func (e *etcd) greet(to *node, conn net.Conn) (caller string, head []byte) {
	head = make([]byte, 2048)
	n, _ := conn.Read(head) // the pipe meets the same error
	head = head[:n]
	var id string
	if m := memberID.FindSubmatch(head); m != nil {
		id = string(m[1])
	}
	e.mu.Lock()
	caller = e.names[id]
	e.mu.Unlock()
	if caller != "" || !to.up.Load() && id == "" {
		return caller, head
	}
	ctx, cancel := context.WithTimeout(context.Background(), engineTimeout)
	defer cancel()
	for _, peer := range e.others(to) {
		if instance := peer.instance(); instance != nil && instance.owns(ctx, conn.RemoteAddr().(*net.TCPAddr)) {
			e.mu.Lock()
			defer e.mu.Unlock()
			if id != "" {
				e.names[id] = peer.name
			}
			return peer.name, head
		}
	}
	// Left open, it would be caught by faults that are meant for another. The peer dials again.
	_ = conn.Close()
	return "", nil
}

// connect rewrites the member list, from which a client may take its endpoints. Ports that the kernel picks are equally long, so no length changes.
func (e *etcd) connect(c *Client) (addrs []string, err error) {
	addrs, err = c.linkTo(e.nodes, func(_ *node, reply wire.Piece) []byte {
		for i, n := range e.nodes {
			if reply.Name == "memberlist" && len(addrs[i]) == len(n.addr()) {
				reply.Data = bytes.ReplaceAll(reply.Data, []byte(n.addr()), []byte(addrs[i]))
			}
		}
		return reply.Data
	})
	return addrs, err
}
