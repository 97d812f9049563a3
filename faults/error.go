package faults

import "context"

// The errors that a server can be made to answer with.
const (
	ReadOnly    = "readonly"
	OutOfMemory = "oom"
)

// answerErrors puts a server in a state in which it refuses writes, and leaves its connections open.
func answerErrors(ctx context.Context, f Fault, t Target) (applied, error) {
	a, err := onEach(t, func(n Node) (string, error) { return n.(Server).Refuse(ctx, f.With) })
	return a.healing(func(ctx context.Context, n Node) error { return n.(Server).StopRefusing(ctx, f.With) }), err
}
