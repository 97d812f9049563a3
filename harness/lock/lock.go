// Package lock is what chaoslock asks of a lock. It imports only the standard library.
//
// Two methods make a Lock. The other interfaces here, and io.Closer, are optional.
package lock

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// ErrRefused is, or is wrapped by, the error of an operation that certainly had no effect:
// someone else has the lock, or the caller no longer does.
// Any other error, such as a timeout, is recorded as an unknown outcome.
var ErrRefused = errors.New("refused")

// RefusedIf returns err, marked as ErrRefused if it is one of a library's own words for that.
func RefusedIf(err error, refusals ...error) error {
	for _, refusal := range refusals {
		if err != nil && errors.Is(err, refusal) {
			return fmt.Errorf("%w: %w", ErrRefused, err)
		}
	}
	return err
}

// Lock is one client's handle on a lock service. The harness makes one call at a time.
type Lock interface {
	// Acquire may wait for up to r.Wait. If it refuses sooner, the harness tries again for the rest of that time.
	Acquire(ctx context.Context, r Request) (Grant, error)
	// Release is for the key's newest grant. It is called once for each, and after a failed Acquire only if Features.Cleanup asks for that.
	Release(ctx context.Context, key string) error
}

// Request asks for a lock.
type Request struct {
	Key string
	// Wait is zero for a single try.
	Wait time.Duration
	// Shared asks for a reader's hold. It is set only if Features.Shared is.
	Shared bool
	// Optimistic asks for a stamp, which keeps nobody out. Its Release is refused if a writer has been in since. It needs Features.Optimistic.
	Optimistic bool
}

// Grant is what a lock says when it lets a client in. Both fields are optional.
type Grant struct {
	// Token is a fencing token: positive, and higher than that of any earlier grant of the key.
	Token int64
	// ValidUntil is how long the lock vouches for this grant. Derive it from time.Now, which is monotonic.
	ValidUntil time.Time
}

// Extender is a Lock whose holder can ask for a fresh lease.
type Extender interface {
	Extend(ctx context.Context, key string) (Grant, error)
}

// LossReporter is a Lock that tells its holder when the lock is gone.
type LossReporter interface {
	// OnLoss is called once, before any Acquire. The lock may call report from any goroutine.
	OnLoss(report func(key string))
}

// Downgrader is a Lock whose holder can give up its exclusive hold, and keep a shared one that it took later.
type Downgrader interface {
	ReleaseExclusive(ctx context.Context, key string) error
}

// Threaded is a Lock that several clients of one process can use at once, each as an owner of its own.
type Threaded interface {
	// Thread returns the handle of client n, from 1. The Lock itself is that of client 0, and alone is closed.
	Thread(n int) Lock
}

// Describer is a Lock that claims more than its methods show. Each claim is tested.
type Describer interface {
	Features() Features
}

// Features are a lock's claims.
type Features struct {
	// Renews says that a live holder keeps the lock unasked, as with a watchdog, a session, or no lease at all.
	Renews bool
	// Reentrant lets a holder acquire again, Fair serves waiters in order, and Shared has holds for readers.
	Reentrant, Fair, Shared bool
	// Optimistic has stamps for readers.
	Optimistic bool
	// Tokens says that every grant has one. Those that are given are checked in any case.
	Tokens bool
	// Cancel says that Acquire returns soon after its context ends.
	Cancel bool
	// Cleanup asks for a Release after a failed Acquire too, as a finally would give.
	Cleanup bool
	// Lease is the one in use, if the lock could not take Config.Lease.
	Lease time.Duration
	// MinHold is how long the lock may stay taken, on purpose, after its release.
	MinHold time.Duration
}

// Abilities are a lock's claims, with what its methods show.
type Abilities struct {
	Features
	Extend, Lost, Threads, Remote bool
}

// AbilitiesOf returns all that is known of l.
func AbilitiesOf(l Lock) (a Abilities) {
	if remote, ok := l.(Remote); ok {
		return remote.Abilities()
	}
	if d, ok := l.(Describer); ok {
		a.Features = d.Features()
	}
	_, a.Extend = l.(Extender)
	_, a.Lost = l.(LossReporter)
	_, a.Threads = l.(Threaded)
	return a
}

// Config is what a client is given. Its durations are already scaled.
type Config struct {
	Client   int
	Topology string
	// Endpoints are host:port, each this client's own link to a server. With Sentinel they lead to the Sentinels.
	Endpoints []string
	// MasterName is set for Sentinel, and DSN for MySQL.
	MasterName, DSN string
	Lease           time.Duration
	// Timeout is how long to wait for a server's reply.
	Timeout time.Duration
}

// Opener makes one client. It should connect, so that the first Acquire costs no more than the rest.
// The context is for opening alone, and ends soon afterwards.
type Opener func(ctx context.Context, c Config) (Lock, error)

// Kind is a lock that a scenario can name.
type Kind struct {
	Name string
	// Topologies are those that it can run on. Nil is any.
	Topologies []string
	Open       Opener
	// MinLease keeps the time scale from taking the lease below it.
	MinLease time.Duration
}
