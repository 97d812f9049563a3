package faults

import "context"

// drop loses one message together with its connection, which is the only way that TCP can lose one.
func drop(_ context.Context, _ Fault, t Target) (applied, error) {
	t.Message.Drop()
	return applied{proof: proven("the gate dropped " + t.Message.String() + ", and reset the connection")}, nil
}
