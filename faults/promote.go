package faults

import "context"

func promote(ctx context.Context, _ Fault, t Target) (applied, error) {
	proof, err := t.Node.(Replica).Promote(ctx)
	return applied{proof: proven(proof)}, err
}
