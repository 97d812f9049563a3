package faults

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/Shopify/toxiproxy/v2/toxics"
)

// gate is the one toxic on each direction of a link, steered from outside.
// Stock toxics will not do: they let a close through, and changing one on a busy link can hang.
type gate struct {
	link    *Link
	replies bool
	done    <-chan struct{}

	mu    sync.Mutex
	state atomic.Pointer[gateState]
}

// gateState is never modified, so that the data path takes no lock.
type gateState struct {
	rules    []*Rule
	replaced chan struct{}
}

func newGate(link *Link, replies bool, done <-chan struct{}) *gate {
	g := &gate{link: link, replies: replies, done: done}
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

// due is when size bytes that arrive now may go on.
func (s *gateState) due(c *connection, size int, counts bool) time.Time {
	due := time.Now()
	for _, r := range s.rules {
		if (r.Delay != 0 || r.Rate != 0) && r.applies(c) {
			r.hit(counts)
			due = r.postpone(due, size)
		}
	}
	return due
}

// holds reports whether something that is due must stay.
func (s *gateState) holds(c *connection, counts bool) (held bool) {
	for _, r := range s.rules {
		if r.Hold && r.applies(c) {
			r.hit(counts)
			held = true
		}
	}
	return held
}

// admit waits until a new connection may pass, and reports false if it is to be reset or the link closes first.
func (g *gate) admit(c *connection) bool {
	for s := g.state.Load(); s.holds(c, true); s = g.state.Load() {
		select {
		case <-s.replaced:
		case <-g.done:
			return false
		}
	}
	for _, r := range g.state.Load().rules {
		if r.Reset && r.applies(c) {
			r.hit(true)
			return false
		}
	}
	return true
}

// NewState tells Pipe its connection. Toxiproxy calls it while the link is starting that connection.
func (g *gate) NewState() any { return g.link.starting }

// Pipe carries one direction of one connection. The gate is never removed, so it is never interrupted.
func (g *gate) Pipe(stub *toxics.ToxicStub) {
	defer stub.Close()
	(&pipe{gate: g, stub: stub, conn: stub.State.(*connection)}).run()
}
