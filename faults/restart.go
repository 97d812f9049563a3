package faults

import "context"

func restart(ctx context.Context, f Fault, t Target) (applied, error) {
	return onEach(t, func(n Node) (string, error) { return n.(Server).Restart(ctx, f.LoseData) })
}
