package faults

import (
	"net"
	"sync/atomic"

	"github.com/chaoslock/chaoslock/faults/wire"
)

// connection is one caller's connection through a link.
type connection struct {
	// server is an address. caller is a name, or "" if the link does not tell its callers apart.
	server, caller string
	// near is the caller's socket. far is the server's, and nil until it is dialed. The link's mutex guards far.
	near, far *net.TCPConn
	wire      *wire.Conn
	dropped   atomic.Bool
	watch     stopwatch
}

// reset reports whether the connection was open. It sets both ends to send an RST before closing either,
// since toxiproxy would pass the first close on as a FIN.
func (c *connection) reset() bool {
	c.dropped.Store(true)
	open := c.near.SetLinger(0) == nil
	if c.far != nil {
		_ = c.far.SetLinger(0)
		_ = c.far.Close()
	}
	_ = c.near.Close()
	return open
}

// sink is a socket that toxiproxy writes to, and closes when that direction ends.
type sink struct {
	conn   *net.TCPConn
	closed chan struct{}
}

// Write swallows errors, since after one toxiproxy stops draining its toxics and they block for ever.
// The other direction's read sees the same error, and passes it on as a close.
func (s sink) Write(p []byte) (int, error) {
	_, _ = s.conn.Write(p)
	return len(p), nil
}

func (s sink) Close() error {
	defer close(s.closed)
	return s.conn.Close()
}

// Message is a request or a reply that has reached a gate, and not yet passed it.
type Message struct {
	wire.Message
	Reply bool

	link *Link
	conn *connection
}

// Hold keeps back the message, and all that follows it on its connection, until release is called.
func (m *Message) Hold() (release func()) {
	direction := Requests
	if m.Reply {
		direction = Replies
	}
	return m.link.Add(direction, &Rule{Hold: true, only: m.conn})
}

// lose is like Hold, but release resets the connection, so that the message never arrives.
func (m *Message) lose() (release func()) {
	lift := m.Hold()
	return func() {
		m.Drop()
		lift()
	}
}

// Drop loses the message, and resets its connection.
func (m *Message) Drop() {
	m.link.mu.Lock()
	defer m.link.mu.Unlock()
	m.conn.reset()
}

func (m *Message) String() string {
	if m.Reply {
		return "the reply to " + m.Name
	}
	return "the request " + m.Name
}

// Server is the address that the message's connection leads to.
func (m *Message) Server() string { return m.conn.server }
