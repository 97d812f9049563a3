package faults

import "context"

func restart(ctx context.Context, _ Fault, t Target) (applied, error) {
	proof, err := t.Node.(Server).Restart(ctx)
	return applied{proof: proven(proof)}, err
}
