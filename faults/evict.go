package faults

import "context"

func evict(ctx context.Context, _ Fault, t Target) (applied, error) {
	return onEach(t, func(n Node) (string, error) { return n.(Server).Evict(ctx) })
}
