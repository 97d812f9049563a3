// Package wire knows where the messages of a protocol end, and what they are called.
package wire

import (
	"errors"
	"slices"
	"sync"
)

const (
	// maxMessage is the longest message that is waited for. After a longer one, a connection's bytes pass unparsed.
	maxMessage = 1 << 20
	// maxPending bounds the requests, streams or statements that are remembered for one connection.
	maxPending = 1 << 14
)

// Class says what a piece of a stream is for.
type Class uint8

// The classes.
const (
	// Opaque is not a message: framing, the rest of a long one, or bytes that could not be parsed.
	Opaque Class = iota
	// Setup is a handshake, or a question about the servers themselves.
	Setup
	Heartbeat
	// Traffic is everything else, which is what a lock is made of.
	Traffic
)

// Message says what a piece is. A reply has the name and class of its request.
type Message struct {
	Name  string
	Class Class
	// waits says that the server may sit on it though its name does not say so, or must first finish a request of that sort.
	waits bool
}

// Goodbye reports whether the message, or its reply, only ends a connection.
func (m Message) Goodbye() bool { return m.Class == Setup && (m.Name == "close" || m.Name == "quit") }

// other names a request that a protocol does not list, such as a module's or a newer server's. A trigger can still aim at it.
const other = "other"

// Piece is a run of a stream's bytes.
type Piece struct {
	Message
	Data []byte
}

// Protocol is one way that clients talk to a server.
type Protocol struct {
	// Names are all that its messages can be called, in lower case.
	Names []string

	// blocking are the requests that a healthy server may sit on.
	blocking []string
	open     func() decoder
}

// Prompt reports whether a healthy server is known to answer the request at once.
func (p *Protocol) Prompt(m Message) bool {
	return m.Class >= Heartbeat && !m.waits && m.Name != other && !slices.Contains(p.blocking, m.Name)
}

// decoder follows one connection. Each method takes what is buffered in its direction,
// and returns the length of the first piece in it, or 0 if that is not yet whole.
type decoder interface {
	request(buf []byte) (int, Message, error)
	reply(buf []byte) (int, Message, error)
}

var errUnparsable = errors.New("not this protocol")

// Conn splits the two streams of one connection. Each direction may be fed from its own goroutine.
type Conn struct {
	mu sync.Mutex
	// decoder is nil once either direction has made no sense, since replies can then no longer be named.
	decoder decoder
	partial [2][]byte
}

// Open starts following a new connection.
func (p *Protocol) Open() *Conn { return &Conn{decoder: p.open()} }

// Feed takes the next bytes of one direction, which it keeps, and appends the pieces that they complete.
// Joined, the pieces are the stream. Feeding nil marks its end, and gives back what is left.
func (c *Conn) Feed(pieces []Piece, reply bool, data []byte) []Piece {
	c.mu.Lock()
	defer c.mu.Unlock()
	partial, next := &c.partial[0], decoder.request
	if reply {
		partial, next = &c.partial[1], decoder.reply
	}
	buf := data
	if len(*partial) > 0 {
		buf = append(*partial, data...) //nolint:gocritic // it is stored back below
	}
	for len(buf) > 0 {
		n, m, err := 0, Message{}, errUnparsable
		if c.decoder != nil && data != nil {
			n, m, err = next(c.decoder, buf)
		}
		if err != nil || n == 0 && len(buf) > maxMessage {
			if n, m = len(buf), (Message{}); data != nil {
				c.decoder = nil
			}
		} else if n == 0 {
			break
		}
		pieces, buf = append(pieces, Piece{m, slices.Clip(buf[:n])}), buf[n:]
	}
	*partial = buf
	return pieces
}

// whole returns the length of a frame if buf has all of it, and else 0.
func whole(buf []byte, length int) (int, error) {
	switch {
	case length < 0 || length > maxMessage:
		return 0, errUnparsable
	case length > len(buf):
		return 0, nil
	}
	return length, nil
}
