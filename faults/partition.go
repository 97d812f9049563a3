package faults

import (
	"cmp"
	"context"
)

// partition holds everything until it heals, as TCP's retransmissions would.
func partition(_ context.Context, f Fault, t Target) (applied, error) {
	return impair(t, cmp.Or(f.Direction, Both), &Rule{Hold: true}, "the gate held traffic back"), nil
}

// impair adds rule to the target's links. It has taken effect only once traffic has met it.
func impair(t Target, direction Direction, rule *Rule, proof string) applied {
	rule.Server = t.Server
	lifts := make([]func(), len(t.Links))
	for i, l := range t.Links {
		lifts[i] = l.Add(direction, rule)
	}
	return applied{
		proof: func() (string, error) {
			if rule.Hits() == 0 {
				return "", noEffect("no traffic met it")
			}
			return proof, nil
		},
		heal: func(context.Context) error {
			for _, lift := range lifts {
				lift()
			}
			return nil
		},
	}
}
