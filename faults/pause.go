package faults

import "context"

// pause freezes a server, or a client together with its background renewal.
func pause(ctx context.Context, _ Fault, t Target) (applied, error) {
	a, err := onEach(t, func(n Node) (string, error) { return n.Pause(ctx) })
	return a.healing(func(ctx context.Context, n Node) error { return n.Resume(ctx) }), err
}
