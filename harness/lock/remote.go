package lock

import (
	"context"
	"errors"
	"io"
	"time"
)

// The failures of a Remote itself, which say nothing of its lock.
var (
	// ErrBroken ends the run with no verdict.
	ErrBroken = errors.New("the driver failed")
	// ErrHung is what Close returns if a call was overdue when the run ended.
	ErrHung = errors.New("the driver hangs")
)

// Remote is a Lock in another process, as package driver makes. A lock written in Go has no need of it.
type Remote interface {
	io.Closer
	// Abilities says which of its optional methods may be called: it has them all.
	Abilities() Abilities
	// Attach tells it how to find when a server's reply last passed to it.
	Attach(lastReply func() time.Time)
	// Kill and Freeze send real signals, and return once those have taken effect.
	Kill(ctx context.Context) error
	Freeze(ctx context.Context, frozen bool) error
	// Log returns the end of what it has printed.
	Log() []byte
}
