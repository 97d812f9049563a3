package zklock

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/chaoslock/chaoslock/harness/lock"
)

// session is a ZooKeeper connection whose requests can time out, which go-zookeeper's cannot.
type session struct {
	conn    *zk.Conn
	timeout time.Duration
	closing chan struct{}
	// background counts requests that have outlived their callers.
	background sync.WaitGroup
	// unanswered counts the requests that have no result yet. hangUp closes the socket, which gives them one.
	unanswered atomic.Int32
	hangUp     context.CancelFunc
}

// connect returns once there is a session, and the root node. It calls disconnected each time that the connection is lost.
func connect(ctx context.Context, c lock.Config, disconnected func()) (*session, error) {
	s := &session{timeout: c.Timeout, closing: make(chan struct{})}
	line, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	s.hangUp = hangUp
	hosts := &hosts{pause: min(c.Lease/20, 50*time.Millisecond), closing: s.closing, tries: c.Client}
	var err error
	s.conn, _, err = zk.Connect(c.Endpoints, c.Lease, zk.WithHostProvider(hosts), zk.WithLogger(log.New(io.Discard, "", 0)),
		zk.WithDialer(func(network, addr string, timeout time.Duration) (net.Conn, error) {
			conn, err := (&net.Dialer{Timeout: timeout}).DialContext(line, network, addr)
			if err != nil {
				return nil, err
			}
			context.AfterFunc(line, func() { _ = conn.Close() })
			return &handshaking{Conn: conn, patience: c.Lease * 2 / 3}, nil
		}),
		zk.WithEventCallback(func(e zk.Event) {
			if e.State == zk.StateDisconnected {
				disconnected()
			}
		}))
	if err != nil {
		hangUp()
		return nil, err
	}
	defer context.AfterFunc(ctx, s.conn.Close)()
	for {
		if _, err = s.conn.Create(root, nil, zk.FlagPersistent, zk.WorldACL(zk.PermAll)); err == nil || errors.Is(err, zk.ErrNodeExists) {
			return s, nil
		} else if !s.pause(ctx.Done()) {
			return nil, errors.Join(fmt.Errorf("waiting for a ZooKeeper session: %w", err), s.Close())
		}
	}
}

// pause waits a little before another try, and reports false if there is to be none.
func (s *session) pause(stop <-chan struct{}) bool {
	select {
	case <-time.After(min(s.timeout/50, 50*time.Millisecond)):
		return true
	case <-s.closing:
	case <-stop:
	}
	return false
}

// request gives up on f after the timeout. f may still take effect later, so it must share nothing but its result.
func request[T string | []string | struct{} | <-chan zk.Event](ctx context.Context, s *session, f func() (T, error)) (T, error) {
	type reply struct {
		value T
		err   error
	}
	replies := make(chan reply, 1)
	s.unanswered.Add(1)
	s.background.Go(func() {
		value, err := f()
		s.unanswered.Add(-1)
		replies <- reply{value, err}
	})
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	select {
	case r := <-replies:
		return r.value, r.err
	case <-ctx.Done():
		return reply{}.value, context.Cause(ctx)
	}
}

// Close ends the requests first. go-zookeeper can answer one that races its own Close three times, and blocks for ever on the third.
func (s *session) Close() error {
	defer s.hangUp()
	if close(s.closing); s.unanswered.Load() > 0 {
		s.hangUp()
	}
	s.background.Wait()
	s.conn.Close()
	return nil
}

// handshaking waits for the server's first reply only as long as go-zookeeper waits for any other, and not ten times that.
// A ZooKeeper that is still starting can accept a connection and neither answer nor close it.
type handshaking struct {
	net.Conn
	patience time.Duration
	begun    bool
}

func (c *handshaking) Read(p []byte) (int, error) {
	if !c.begun {
		c.begun = true
		_ = c.SetReadDeadline(time.Now().Add(c.patience)) // a closed connection fails the read too
	}
	return c.Conn.Read(p)
}

// hosts replaces go-zookeeper's fixed one-second pause between rounds of reconnecting with a shorter one.
type hosts struct {
	pause   time.Duration
	closing <-chan struct{}
	servers []string
	// tries starts at the client's number, which spreads the clients over the servers.
	tries int
	begun bool
}

func (h *hosts) Init(servers []string) error {
	h.servers = servers
	return nil
}

func (h *hosts) Len() int   { return len(h.servers) }
func (h *hosts) Connected() {}

// Next reports a new round only when closing: that is where the library looks for the order to quit.
func (h *hosts) Next() (server string, newRound bool) {
	server = h.servers[h.tries%len(h.servers)]
	if h.tries++; !h.begun {
		h.begun = true
		return server, false
	}
	select {
	case <-time.After(h.pause):
		return server, false
	case <-h.closing:
		return server, true
	}
}
