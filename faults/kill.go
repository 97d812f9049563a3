package faults

import "context"

// kill ends a server or a client with no chance to clean up. A server heals by starting again.
func kill(ctx context.Context, _ Fault, t Target) (applied, error) {
	proof, err := t.Node.Kill(ctx)
	return applied{proof: proven(proof), heal: func(ctx context.Context) error {
		_, err := t.Node.(Server).Restart(ctx)
		return err
	}}, err
}
