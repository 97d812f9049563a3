package zklock

import (
	"context"
	"fmt"
	"io"
	"log"
	"sync"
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
}

func connect(ctx context.Context, c lock.Config) (*session, error) {
	s := &session{timeout: c.Timeout, closing: make(chan struct{})}
	hosts := &hosts{pause: c.Lease / 20, closing: s.closing}
	conn, events, err := zk.Connect(c.Endpoints, c.Lease, zk.WithHostProvider(hosts), zk.WithLogger(log.New(io.Discard, "", 0)))
	if err != nil {
		return nil, err
	}
	s.conn = conn
	for {
		select {
		case e := <-events:
			if e.State == zk.StateHasSession {
				return s, nil
			}
		case <-ctx.Done():
			_ = s.Close()
			return nil, fmt.Errorf("waiting for a ZooKeeper session: %w", context.Cause(ctx))
		}
	}
}

// request gives up on f after the timeout. f may still take effect later, so it must share nothing but its result.
func request[T string | []string | struct{} | <-chan zk.Event](ctx context.Context, s *session, f func() (T, error)) (T, error) {
	type reply struct {
		value T
		err   error
	}
	replies := make(chan reply, 1)
	s.background.Go(func() {
		value, err := f()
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

func (s *session) Close() error {
	close(s.closing)
	s.conn.Close()
	s.background.Wait()
	return nil
}

// hosts replaces go-zookeeper's fixed one-second pause between rounds of reconnecting with one that scales with the lease.
type hosts struct {
	pause   time.Duration
	closing <-chan struct{}
	servers []string
	tries   int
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
	if h.tries++; h.tries == 1 {
		return server, false
	}
	select {
	case <-time.After(h.pause):
		return server, false
	case <-h.closing:
		return server, true
	}
}
