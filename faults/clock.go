package faults

import "context"

func clockJump(ctx context.Context, f Fault, t Target) (applied, error) {
	return onEach(t, func(n Node) (string, error) { return n.(Server).JumpClock(ctx, f.By) })
}
