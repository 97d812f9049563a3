package faults

import (
	"cmp"
	"context"
	"slices"
)

// partition holds everything until it heals, as TCP's retransmissions would.
func partition(_ context.Context, f Fault, t Target) (applied, error) {
	return impair(t, cmp.Or(f.Direction, Both), "the gate held traffic back", func(r *Rule) { r.Hold = true }), nil
}

// impair adds a rule to each of the target's paths. It has taken effect only once traffic has met one.
func impair(t Target, direction Direction, proof string, fill func(*Rule)) applied {
	var rules []*Rule
	var lifts []func()
	for _, p := range t.Paths {
		rule, d := &Rule{Server: p.Server, Caller: p.Caller}, direction
		if d == In || d == Out {
			if d = Replies; (direction == Out) == p.Outbound {
				d = Requests
			}
		}
		fill(rule)
		rules, lifts = append(rules, rule), append(lifts, p.Link.Add(d, rule))
	}
	return applied{
		proof: func() (string, error) {
			if !slices.ContainsFunc(rules, func(r *Rule) bool { return r.Hits() > 0 }) {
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
