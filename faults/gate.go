package faults

import (
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/Shopify/toxiproxy/v2/stream"
	"github.com/Shopify/toxiproxy/v2/toxics"
)

// maxHeld bounds what a gate keeps of one connection. Past it the sender blocks, as on a full network.
const maxHeld = 4 << 20

// A Rule impairs the links that it is added to.
type Rule struct {
	// Delay is added to everything that arrives while the rule stands.
	Delay time.Duration
	// Hold keeps back bytes, closes and new connections until the rule is lifted.
	Hold bool
	// Server, if set, limits the rule to connections to that address. A link that follows a failover leaves it behind.
	Server string

	hits atomic.Int64
}

// Hits counts the times that the rule kept something back.
func (r *Rule) Hits() int64 { return r.hits.Load() }

// gate is the one toxic on each direction of a link, steered from outside.
// Stock toxics will not do: they let a close through, and changing one on a busy link can hang.
type gate struct {
	done <-chan struct{}

	// next is the server of the connection that is being started. The link sets it, for NewState.
	next string

	mu    sync.Mutex
	state atomic.Pointer[gateState]
}

// gateState is never modified, so that the data path takes no lock.
type gateState struct {
	rules    []*Rule
	replaced chan struct{}
}

func newGate(done <-chan struct{}) *gate {
	g := &gate{done: done}
	g.state.Store(&gateState{replaced: make(chan struct{})})
	return g
}

func (g *gate) change(edit func([]*Rule) []*Rule) {
	g.mu.Lock()
	defer g.mu.Unlock()
	old := g.state.Load()
	g.state.Store(&gateState{edit(slices.Clone(old.rules)), make(chan struct{})})
	close(old.replaced)
}

// NewState tells Pipe where its connection leads.
func (g *gate) NewState() any { return g.next }

// on yields the rules for a connection to server.
func (s *gateState) on(server string) iter.Seq[*Rule] {
	return func(yield func(*Rule) bool) {
		for _, r := range s.rules {
			if (r.Server == "" || r.Server == server) && !yield(r) {
				return
			}
		}
	}
}

// delay is what the rules add to something that arrives now.
func (s *gateState) delay(server string) (total time.Duration) {
	for r := range s.on(server) {
		if r.Delay > 0 {
			r.hits.Add(1)
			total += r.Delay
		}
	}
	return total
}

// holds reports whether something that is due must stay.
func (s *gateState) holds(server string) (held bool) {
	for r := range s.on(server) {
		if r.Hold {
			r.hits.Add(1)
			held = true
		}
	}
	return held
}

// admit waits until a new connection may pass, and reports false if the link closes first.
func (g *gate) admit(server string) bool {
	for s := g.state.Load(); s.holds(server); s = g.state.Load() {
		select {
		case <-s.replaced:
		case <-g.done:
			return false
		}
	}
	return true
}

// parcel is a chunk on its way through the gate. A nil chunk is the sender's close.
type parcel struct {
	chunk *stream.StreamChunk
	due   time.Time
}

// Pipe carries one direction of one connection. The gate is never removed, so it is never interrupted.
func (g *gate) Pipe(stub *toxics.ToxicStub) {
	defer stub.Close()
	for {
		chunk := <-stub.Input
		if s := g.state.Load(); len(s.rules) > 0 {
			if !g.drain(stub, parcel{chunk, time.Now().Add(s.delay(stub.State.(string)))}) {
				return
			}
			continue
		}
		if chunk == nil {
			return
		}
		stub.Output <- chunk
	}
}

// drain passes on first, and all that queues behind it, in order and as the rules allow.
// It reports whether the stream goes on.
func (g *gate) drain(stub *toxics.ToxicStub, first parcel) bool {
	queue, size, server := []parcel{first}, first.size(), stub.State.(string)
	timer := time.NewTimer(0)
	defer timer.Stop()
	for len(queue) > 0 {
		s, head := g.state.Load(), queue[0]
		timer.Stop()
		if wait := time.Until(head.due); wait > 0 {
			timer.Reset(wait)
		} else if !s.holds(server) {
			if head.chunk == nil {
				return false
			}
			queue, size = queue[1:], size-head.size()
			stub.Output <- head.chunk
			continue
		}
		input := stub.Input
		if size >= maxHeld || queue[len(queue)-1].chunk == nil {
			input = nil
		}
		select {
		case chunk := <-input:
			p := parcel{chunk, time.Now().Add(g.state.Load().delay(server))}
			queue, size = append(queue, p), size+p.size()
		case <-timer.C:
		case <-s.replaced:
		case <-g.done:
			for range stub.Input { //nolint:revive // toxiproxy's reader must not be left blocked
			}
			return false
		}
	}
	return true
}

func (p parcel) size() int {
	if p.chunk == nil {
		return 0
	}
	return len(p.chunk.Data)
}
