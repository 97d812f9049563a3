package faults

import (
	"time"

	"github.com/Shopify/toxiproxy/v2/stream"
	"github.com/Shopify/toxiproxy/v2/toxics"

	"github.com/chaoslock/chaoslock/faults/wire"
)

// maxHeld bounds what a gate keeps of one connection. Past it the sender blocks, as on a full network.
const maxHeld = 4 << 20

// pipe is one direction of one connection on its way through a gate.
type pipe struct {
	*gate
	stub *toxics.ToxicStub
	conn *connection

	queue []parcel
	size  int
	// ended says that the sender has closed, and over that the close has passed.
	ended, over bool
	pieces      []wire.Piece
}

// parcel is something that waits its turn. A nil chunk is the sender's close.
type parcel struct {
	chunk *stream.StreamChunk
	wire.Message
	due time.Time
}

// proves says that keeping it back shows a rule at work. Every client leaves at the end of a run, so its leaving does not.
func (p parcel) proves() bool { return p.chunk != nil && !p.Goodbye() }

func size(chunk *stream.StreamChunk) int {
	if chunk == nil {
		return 0
	}
	return len(chunk.Data)
}

func (p *pipe) run() {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for !p.over {
		if len(p.queue) == 0 {
			p.receive(<-p.stub.Input)
			continue
		}
		s, head := p.state.Load(), p.queue[0]
		timer.Stop()
		if wait := time.Until(head.due); wait > 0 {
			timer.Reset(wait)
		} else if !s.holds(p.conn, head.proves()) {
			p.queue, p.size = p.queue[1:], p.size-size(head.chunk)
			p.pass(head.chunk, head.Message)
			continue
		}
		input := p.stub.Input
		if p.size >= maxHeld || p.ended {
			input = nil
		}
		select {
		case chunk := <-input:
			p.receive(chunk)
		case <-timer.C:
		case <-s.replaced:
		case <-p.done:
			for range p.stub.Input { //nolint:revive // toxiproxy's reader must not be left blocked
			}
			return
		}
	}
}

// receive shows each message to the link's tap before it goes on, so that a fault which it sets off applies to it.
func (p *pipe) receive(chunk *stream.StreamChunk) {
	if p.ended = chunk == nil; p.conn.wire == nil {
		p.send(chunk, wire.Message{})
		return
	} else if p.replies {
		p.link.answer(p.conn, p.ended)
	}
	var data []byte
	if chunk != nil {
		data = chunk.Data
	}
	config := &p.link.config
	p.pieces = p.conn.wire.Feed(p.pieces[:0], p.replies, data)
	for _, piece := range p.pieces {
		if config.Tap != nil && piece.Class != wire.Opaque && !p.conn.dropped.Load() {
			config.Tap(&Message{Message: piece.Message, Reply: p.replies, link: p.link, conn: p.conn})
		}
		if config.Edit != nil && p.replies {
			piece.Data = config.Edit(piece)
		}
		p.send(&stream.StreamChunk{Data: piece.Data}, piece.Message)
	}
	if p.ended {
		p.send(nil, wire.Message{})
	}
}

func (p *pipe) send(chunk *stream.StreamChunk, m wire.Message) {
	if s := p.state.Load(); len(s.rules)+len(p.queue) == 0 {
		p.pass(chunk, m)
	} else {
		next := parcel{chunk: chunk, Message: m}
		next.due = s.due(p.conn, size(chunk), next.proves())
		p.queue, p.size = append(p.queue, next), p.size+size(chunk)
	}
}

func (p *pipe) pass(chunk *stream.StreamChunk, m wire.Message) {
	if p.over = chunk == nil; p.over {
		p.link.answer(p.conn, true) // a caller may have given up waiting
		return
	}
	if p.replies {
		p.link.lastReply.Store(int64(time.Since(p.link.born)))
	} else {
		p.link.request(p.conn, m)
	}
	p.stub.Output <- chunk
}
