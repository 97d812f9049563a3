package cluster

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"sync"
	"time"
)

// A ZooKeeper peer's ports, after the one for clients.
const (
	quorumPort = 1 + iota
	electionPort
)

var zookeeperPeer = &server{
	name: "zookeeper", program: zookeeperProgram, ports: 3, startCost: 1500 * time.Millisecond, wipe: zookeeperWipe,
	command: func(n *node, p place) command {
		e := n.cluster.layout.(*ensemble)
		config := "initLimit=80\nsyncLimit=20\n" // in ticks
		for _, peer := range e.nodes {
			addr := fmt.Sprintf("%s:%s:%s", p.host, n.port(quorumPort), n.port(electionPort))
			if peer != n {
				addr = e.via[hop{n, peer, quorumPort}] + ":" + portOf(e.via[hop{n, peer, electionPort}])
			}
			config += fmt.Sprintf("server.%d=%s\n", peer.index+1, addr)
		}
		cmd := zookeeperCommand(n, p, config)
		cmd.files["myid"] = strconv.Itoa(n.index + 1)
		return cmd
	},
	ping: func(ctx context.Context, n *node) error {
		if _, err := zookeeperStatus(ctx, n); !errors.Is(err, errNotServing) {
			return err
		}
		return nil
	},
}

// ensemble is ZooKeeper's. Each peer has its own view of the others, so each hop has a link to itself.
type ensemble struct {
	consensus
	via map[hop]string
	// wiring is held until via is whole.
	wiring sync.Mutex
}

type hop struct {
	from, to *node
	port     int
}

func newEnsemble(c *Cluster) layout {
	return &ensemble{consensus: consensus{independent{c}, zookeeperStatus}, via: map[hop]string{}}
}

func (e *ensemble) wire() (err error) {
	e.wiring.Lock()
	defer e.wiring.Unlock()
	for _, from := range e.nodes {
		for _, to := range e.others(from) {
			follow := func(net.Conn) (string, []byte) {
				awaitLeading(to)
				return from.name, nil
			}
			if e.via[hop{from, to, quorumPort}], err = e.peerLink(to, quorumPort, follow, from); err != nil {
				return err
			}
			greet := func(conn net.Conn) (string, []byte) {
				e.wiring.Lock()
				back := e.via[hop{to, from, electionPort}]
				e.wiring.Unlock()
				return from.name, readdress(conn, back)
			}
			if e.via[hop{from, to, electionPort}], err = e.peerLink(to, electionPort, greet, from); err != nil {
				return err
			}
		}
	}
	return nil
}

// awaitLeading gives a new leader a moment to listen. A follower that is refused tries again,
// but one that a proxy accepts and then drops calls a new election, and so on for seconds.
func awaitLeading(n *node) {
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	_ = await(ctx, time.Second, func(ctx context.Context) error { // if it never does, the follower is dropped after all
		conn, done, err := dial(ctx, n.addrs[quorumPort])
		if err != nil {
			return err
		}
		defer done()
		// Docker's own proxy accepts and drops too. A leader waits for us to speak.
		_ = conn.SetReadDeadline(time.Now().Add(20 * time.Millisecond))
		if _, err = conn.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
			return nil
		}
		return err
	})
}

// readdress reads an election's handshake, and returns it with another address in place of the sender's real one.
// The receiver may dial that address, which would take it around the links.
func readdress(conn io.Reader, addr string) []byte {
	var head struct {
		Version, ID int64
		Length      uint32
	}
	if binary.Read(conn, binary.BigEndian, &head) != nil {
		return nil
	}
	if _, err := io.CopyN(io.Discard, conn, int64(head.Length)); err != nil {
		return nil
	}
	head.Length = uint32(len(addr))
	out, _ := binary.Append(nil, binary.BigEndian, head) // its size is fixed
	return append(out, addr...)
}
