package faults

import "context"

// hold keeps back one message.
func hold(_ context.Context, _ Fault, t Target) (applied, error) {
	release := t.Message.Hold()
	return applied{proof: proven("the gate held " + t.Message.String()), heal: func(context.Context) error {
		release()
		return nil
	}}, nil
}
