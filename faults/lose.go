package faults

import "context"

// lose swallows a message in silence. Its connection stays dead until it heals, and is then reset, as after a black hole.
func lose(_ context.Context, _ Fault, t Target) (applied, error) {
	release := t.Message.lose()
	return applied{proof: proven("the gate swallowed " + t.Message.String()), heal: func(context.Context) error {
		release()
		return nil
	}}, nil
}
