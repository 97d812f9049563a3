package faults

import (
	"cmp"
	"context"
)

// partition holds everything until it heals, as TCP's retransmissions would.
func partition(_ context.Context, f Fault, t Target) (applied, error) {
	return impair(t.Links, cmp.Or(f.Direction, Both), &Rule{Hold: true}, "the gate held traffic back"), nil
}

// impair adds rule to the links. It has taken effect only once traffic has met it.
func impair(links []*Link, direction Direction, rule *Rule, proof string) applied {
	lifts := make([]func(), len(links))
	for i, l := range links {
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
