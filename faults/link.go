package faults

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/stream"
	"github.com/rs/zerolog"

	"github.com/chaoslock/chaoslock/faults/wire"
	"github.com/chaoslock/chaoslock/internal/port"
)

// Direction is one way through a link, or both.
type Direction string

// Requests go from the side that connected, and replies to it. In and Out are to and from a fault's target, whoever connected.
const (
	Both     Direction = "both"
	Requests Direction = "requests"
	Replies  Direction = "replies"
	In       Direction = "in"
	Out      Direction = "out"
)

// LinkConfig describes a link. Only Upstream is required.
type LinkConfig struct {
	// Host is the IP address at which it listens, on a free port. The default is loopback.
	Host string
	// Upstream gives the server's address, at each new connection.
	Upstream func() string
	// Ready, if set, keeps new connections from a server until it has started.
	Ready func() bool
	// Greet may read the start of a new connection. It names the caller, and returns what to send in place of what it read.
	Greet func(net.Conn) (caller string, forward []byte)

	// Protocol is needed by Tap and Edit. Only a link with one of those reads its messages, and can time them.
	Protocol *wire.Protocol
	// Timed, if set, says whether a request that went to that server at that time counts toward the link's lag.
	Timed func(server string, asked time.Time) bool
	// Tap sees each message before it passes. The connection waits for it.
	Tap func(*Message)
	// Edit returns the bytes to send in place of a piece of a reply.
	Edit func(wire.Piece) []byte
}

// Link is a toxiproxy in front of one server, with a gate in each direction.
// It accepts and dials by itself and hands toxiproxy the sockets, since only their owner
// can reset a live connection, keep a new one from the server, or follow a failover.
type Link struct {
	config LinkConfig
	port   *port.Port
	server *toxiproxy.ApiServer
	proxy  *toxiproxy.Proxy
	gates  map[Direction]*gate

	ctx     context.Context
	stop    context.CancelFunc
	closing sync.Once
	running sync.WaitGroup

	mu       sync.Mutex
	open     map[*connection]struct{}
	starting *connection
	severed  bool
	listener *net.TCPListener
	refusals int
	failure  atomic.Pointer[error]

	// lastReply is when bytes last passed to a caller, as a time since born.
	born      time.Time
	lastReply atomic.Int64

	promptLag, blockingLag atomic.Int64
}

// NewLink starts a link.
func NewLink(config LinkConfig) (*Link, error) {
	switch {
	case config.Upstream == nil:
		return nil, errors.New("a link needs an Upstream")
	case config.Host != "" && net.ParseIP(config.Host) == nil: // it would listen on every interface
		return nil, fmt.Errorf("a link's Host must be an IP address, and is %q", config.Host)
	case config.Protocol == nil && (config.Tap != nil || config.Edit != nil):
		return nil, errors.New("a link with a Tap or an Edit needs a Protocol")
	}
	ctx, stop := context.WithCancel(context.Background())
	l := &Link{
		config: config, ctx: ctx, stop: stop, born: time.Now(), open: map[*connection]struct{}{},
		server: toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()),
	}
	l.gates = map[Direction]*gate{Requests: newGate(l, false, ctx.Done()), Replies: newGate(l, true, ctx.Done())}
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
	if l.port, err = port.Reserve(); err == nil {
		if err = l.listen(ctx); err != nil {
			l.port.Release()
		}
	}
	if err != nil {
		stop()
		return nil, err
	}
	return l, nil
}

func (l *Link) serve(ctx context.Context, near *net.TCPConn) {
	defer near.Close()
	c := &connection{near: near, server: l.config.Upstream()}
	if !l.whileOpen(func() { l.open[c] = struct{}{} }) {
		return
	}
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.open, c)
	}()
	var requests io.Reader = near
	if l.config.Greet != nil {
		caller, forward := l.config.Greet(near)
		l.whileOpen(func() { c.caller = caller })
		requests = io.MultiReader(bytes.NewReader(forward), near)
	}
	if l.config.Tap != nil || l.config.Edit != nil {
		c.wire = l.config.Protocol.Open()
	}
	if !l.gates[Requests].admit(c) {
		_ = near.SetLinger(0)
		return
	}
	if l.config.Ready != nil && !l.config.Ready() {
		return
	}
	far, err := l.dial(ctx, c.server)
	if err != nil {
		return
	}
	defer far.Close()
	toServer, toCaller := sink{far.(*net.TCPConn), make(chan struct{})}, sink{near, make(chan struct{})}
	if l.whileOpen(func() {
		c.far, l.starting = toServer.conn, c
		name := near.RemoteAddr().String()
		l.proxy.Toxics.StartLink(l.server, name+">", requests, toServer, stream.Upstream)
		l.proxy.Toxics.StartLink(l.server, name+"<", far, toCaller, stream.Downstream)
	}) {
		<-toServer.closed
		<-toCaller.closed
	}
}

// whileOpen runs f under the link's mutex, unless the link takes no more connections.
func (l *Link) whileOpen(f func()) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.severed {
		f()
	}
	return !l.severed
}

// LastReply is no later than the last time that a caller was sent anything.
func (l *Link) LastReply() time.Time { return l.born.Add(time.Duration(l.lastReply.Load())) }

// Add puts rule in force until lift is called. The direction is Requests, Replies or Both.
// Lifting it frees what it holds; what it delayed keeps its due time.
func (l *Link) Add(direction Direction, rule *Rule) (lift func()) {
	l.edit(direction, func(rules []*Rule) []*Rule { return append(rules, rule) })
	return func() {
		l.edit(direction, func(rules []*Rule) []*Rule { return slices.DeleteFunc(rules, func(r *Rule) bool { return r == rule }) })
	}
}

// Clear lifts every rule.
func (l *Link) Clear() { l.edit(Both, func([]*Rule) []*Rule { return nil }) }

func (l *Link) edit(direction Direction, edit func([]*Rule) []*Rule) {
	for d, g := range l.gates {
		if direction == Both || direction == d {
			g.change(edit)
		}
	}
}

// Sever cuts the callers off for good, as their death would: what the gates have already read still arrives, and then a close.
func (l *Link) Sever() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.severed = true
	for c := range l.open {
		_ = c.near.Close()
	}
}

// Close ends every connection, and discards what the gates hold.
func (l *Link) Close() {
	l.Sever()
	l.stop()
	_ = l.listener.Close()
	Path{Link: l}.Reset()
	l.running.Wait()
	l.closing.Do(l.port.Release)
}

// Path is the connections on a link that lead from one caller to one server. An empty Server or Caller is any.
type Path struct {
	Link           *Link
	Server, Caller string
	// Outbound says that a fault's target is the caller, and Inbound that it is the server. It can be both.
	Outbound, Inbound bool
}

// Impaired reports whether any rule is in force on the path.
func (p Path) Impaired() bool { return p.Blocked(0) }

// Blocked reports whether a rule on the path can keep a message back for longer than patience.
func (p Path) Blocked(patience time.Duration) bool {
	server := cmp.Or(p.Server, p.Link.config.Upstream())
	for _, g := range p.Link.gates {
		if slices.ContainsFunc(g.state.Load().rules, func(r *Rule) bool { return r.covers(server, p.Caller) && r.slows(patience) }) {
			return true
		}
	}
	return false
}

// Reset sends an RST to both ends of each open connection, and returns how many there were.
func (p Path) Reset() int {
	p.Link.mu.Lock()
	defer p.Link.mu.Unlock()
	n, selector := 0, Rule{Server: p.Server, Caller: p.Caller}
	for c := range p.Link.open {
		if selector.applies(c) && c.reset() {
			n++
		}
	}
	return n
}
