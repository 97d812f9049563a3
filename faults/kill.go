package faults

import "context"

// kill ends a server or a client with no chance to clean up. A server heals by starting again.
func kill(ctx context.Context, f Fault, t Target) (applied, error) {
	a, err := onEach(t, func(n Node) (string, error) { return n.Kill(ctx) })
	return a.healing(func(ctx context.Context, n Node) error {
		_, err := n.(Server).Restart(ctx, f.LoseData)
		return err
	}), err
}
