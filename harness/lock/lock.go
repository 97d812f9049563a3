// Package lock is what chaoslock asks of a lock. It imports only the standard library.
//
// Two methods make a Lock. Extender, Renewer, LossReporter and io.Closer are optional.
package lock

import (
	"context"
	"errors"
	"time"
)

// ErrRefused is, or is wrapped by, the error of an operation that certainly had no effect:
// someone else has the lock, or the caller no longer does.
// Any other error, such as a timeout, is recorded as an unknown outcome.
var ErrRefused = errors.New("refused")

// Lock is one client's handle on a lock service. The harness makes one call at a time.
type Lock interface {
	// Acquire may wait for up to r.Wait. If it refuses sooner, the harness tries again for the rest of that time.
	Acquire(ctx context.Context, r Request) (Grant, error)
	// Release is called only for a key whose last Acquire succeeded.
	Release(ctx context.Context, key string) error
}

// Request asks for a lock.
type Request struct {
	Key string
	// Wait is zero for a single try.
	Wait time.Duration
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

// Renewer is a Lock that may keep its lease alive unasked, as a watchdog or a ZooKeeper session does.
type Renewer interface {
	Renews() bool
}

// LossReporter is a Lock that tells its holder when the lock is gone.
type LossReporter interface {
	// OnLoss is called once, before any Acquire. The lock may call report from any goroutine.
	OnLoss(report func(key string))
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

// Kind is a lock that a scenario can name.
type Kind struct {
	Name string
	// Topologies are those that it can run on.
	Topologies []string
	// Open makes one client. It should connect, so that the first Acquire costs no more than the rest.
	Open func(ctx context.Context, c Config) (Lock, error)
}
