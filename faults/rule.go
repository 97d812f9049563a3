package faults

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"
)

// A Rule impairs the links that it is added to.
type Rule struct {
	// Delay, give or take up to Jitter, is added to everything that arrives while the rule stands.
	Delay, Jitter time.Duration
	// Rate, in bytes a second, is shared by all connections that the rule is on.
	Rate float64
	// Hold keeps back bytes, closes and new connections until the rule is lifted.
	Hold bool
	// Reset cuts each new connection. It belongs on Requests.
	Reset bool
	// Server, if set, limits the rule to connections to that address. A link that follows a failover leaves it behind.
	Server string
	// Caller, if set, limits it to connections from that caller, and those that the link could not identify.
	Caller string

	// only limits it to one connection.
	only *connection
	hits atomic.Int64

	mu sync.Mutex
	// busy is when the bytes so far will have been sent, at Rate.
	busy time.Time
	// last is when all that it has delayed is due.
	last time.Time
	// retired says that it has been lifted, and is kept only to show that its path is not yet clear.
	retired atomic.Bool
}

// Hits counts the times that the rule kept something back, other than a close or a goodbye.
func (r *Rule) Hits() int64 { return r.hits.Load() }

func (r *Rule) hit(counts bool) {
	if counts {
		r.hits.Add(1)
	}
}

func (r *Rule) covers(server, caller string) bool {
	return (r.Server == "" || r.Server == server) && (r.Caller == "" || caller == "" || r.Caller == caller)
}

func (r *Rule) applies(c *connection) bool {
	return !r.retired.Load() && r.covers(c.server, c.caller) && (r.only == nil || r.only == c)
}

// postpone returns when size bytes that were due at a time are due under this rule.
func (r *Rule) postpone(due time.Time, size int) time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Rate > 0 {
		if r.busy.Before(due) {
			r.busy = due
		}
		r.busy = r.busy.Add(time.Duration(float64(size) / r.Rate * float64(time.Second)))
		due = r.busy
	}
	if due = due.Add(r.Delay - r.Jitter + rand.N(2*r.Jitter+1)); due.After(r.last) {
		r.last = due
	}
	return due
}

// backlog is how long until all that it has delayed is due.
func (r *Rule) backlog() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Until(r.last)
}

// slows reports whether the rule can keep a message of a usual size back for longer than patience.
func (r *Rule) slows(patience time.Duration) bool {
	const usual = 1024
	if r.retired.Load() {
		return r.backlog() > patience
	}
	return r.Hold || r.Reset || r.Delay+r.Jitter > patience || r.Rate > 0 && usual/r.Rate > patience.Seconds()
}
