package faults

import (
	"cmp"
	"context"
	"slices"
	"time"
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
		if (d == In || d == Out) && p.Inbound && p.Outbound {
			d = Both
		} else if d == In || d == Out {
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
			for i, lift := range lifts {
				if rules[i].retired.Store(true); rules[i].backlog() <= 0 {
					lift()
				}
			}
			return nil
		},
		lingers: func() (longest time.Duration) {
			for _, r := range rules {
				longest = max(longest, r.backlog())
			}
			return longest
		},
	}
}
