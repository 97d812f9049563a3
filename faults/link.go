package faults

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/stream"
	"github.com/rs/zerolog"
)

// Direction is one way through a link, or both.
type Direction string

// Requests go from the side that connected; replies go to it.
const (
	Both     Direction = "both"
	Requests Direction = "requests"
	Replies  Direction = "replies"
)

// Link is a toxiproxy between one caller and one server, with a gate in each direction.
// It accepts and dials by itself and hands toxiproxy the sockets, since only their owner
// can reset a live connection, keep a new one from the server, or follow a failover.
type Link struct {
	upstream func() string
	listener net.Listener
	server   *toxiproxy.ApiServer
	proxy    *toxiproxy.Proxy
	gates    map[Direction]*gate

	stop    context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	sockets map[*socket]struct{}
	severed bool
}

// socket is one end of a connection through the link.
type socket struct {
	*net.TCPConn
	caller bool
	closed chan struct{}
}

// sink is the side of a socket that toxiproxy writes to, and closes when its direction ends.
type sink struct{ socket *socket }

// Write swallows errors, since after one toxiproxy stops draining its toxics and they block for ever.
// The other direction's read sees the same error, and passes it on as a close.
func (s sink) Write(p []byte) (int, error) {
	_, _ = s.socket.Write(p)
	return len(p), nil
}

func (s sink) Close() error {
	defer close(s.socket.closed)
	return s.socket.Close()
}

// NewLink listens on a free port of host. It asks upstream for the server's address at each new connection.
func NewLink(host string, upstream func() string) (*Link, error) {
	ctx, stop := context.WithCancel(context.Background())
	l := &Link{
		upstream: upstream, stop: stop, sockets: map[*socket]struct{}{},
		server: toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()),
		gates:  map[Direction]*gate{Requests: newGate(ctx.Done()), Replies: newGate(ctx.Done())},
	}
	l.proxy = toxiproxy.NewProxy(l.server, "link", "", "")
	for direction, name := range map[Direction]string{Requests: "upstream", Replies: "downstream"} {
		// Replacing a placeholder spares us toxiproxy's global registry.
		toxic, err := l.proxy.Toxics.AddToxicJson(strings.NewReader(`{"type":"noop","stream":"` + name + `"}`))
		if err != nil {
			stop()
			return nil, fmt.Errorf("installing a gate: %w", err)
		}
		toxic.Toxic = l.gates[direction]
	}
	var err error
	if l.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, "0")); err != nil {
		stop()
		return nil, fmt.Errorf("opening a link: %w", err)
	}
	l.running.Go(func() {
		for {
			caller, err := l.listener.Accept()
			if err != nil {
				return
			}
			l.running.Go(func() { l.serve(ctx, caller) })
		}
	})
	return l, nil
}

func (l *Link) serve(ctx context.Context, conn net.Conn) {
	caller := l.track(conn, true)
	defer l.forget(caller)
	addr := l.upstream()
	if caller == nil || !l.gates[Requests].admit(addr) {
		return
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return
	}
	server := l.track(conn, false)
	defer l.forget(server)
	if server == nil {
		return
	}
	name := caller.RemoteAddr().String()
	l.mu.Lock()
	l.gates[Requests].next, l.gates[Replies].next = addr, addr
	l.proxy.Toxics.StartLink(l.server, name+">", caller, sink{server}, stream.Upstream)
	l.proxy.Toxics.StartLink(l.server, name+"<", server, sink{caller}, stream.Downstream)
	l.mu.Unlock()
	<-server.closed
	<-caller.closed
}

// track closes conn and returns nil if the link takes no more connections.
func (l *Link) track(conn net.Conn, caller bool) *socket {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.severed {
		_ = conn.Close()
		return nil
	}
	s := &socket{conn.(*net.TCPConn), caller, make(chan struct{})}
	l.sockets[s] = struct{}{}
	return s
}

func (l *Link) forget(s *socket) {
	if s == nil {
		return
	}
	_ = s.Close()
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.sockets, s)
}

// Addr is where the caller connects.
func (l *Link) Addr() string { return l.listener.Addr().String() }

// Add puts rule in force until lift is called. Lifting it frees what it holds; what it delayed keeps its due time.
func (l *Link) Add(direction Direction, rule *Rule) (lift func()) {
	each := func(edit func([]*Rule) []*Rule) {
		for d, g := range l.gates {
			if direction == Both || direction == d {
				g.change(edit)
			}
		}
	}
	each(func(rules []*Rule) []*Rule { return append(rules, rule) })
	return func() {
		each(func(rules []*Rule) []*Rule { return slices.DeleteFunc(rules, func(r *Rule) bool { return r == rule }) })
	}
}

// Impaired reports whether any rule stands between the caller and its present server.
func (l *Link) Impaired() bool {
	for _, g := range l.gates {
		for range g.state.Load().on(l.upstream()) {
			return true
		}
	}
	return false
}

// Reset sends an RST to both ends of every open connection, and returns how many connections there were.
func (l *Link) Reset() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	n := 0
	for s := range l.sockets { // all before any close, which toxiproxy would pass on as a FIN
		if s.SetLinger(0) == nil && s.caller {
			n++
		}
	}
	for s := range l.sockets {
		_ = s.Close()
	}
	return n
}

// Sever cuts the caller off for good, as its death would: what it has already sent still arrives, and then a close.
func (l *Link) Sever() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.severed = true
	for s := range l.sockets {
		if s.caller {
			_ = s.Close()
		}
	}
}

// Close ends every connection, and discards what the gates hold.
func (l *Link) Close() {
	l.Sever()
	l.stop()
	_ = l.listener.Close()
	l.Reset()
	l.running.Wait()
}
