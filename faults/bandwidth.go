package faults

import (
	"cmp"
	"context"
)

// bandwidth gives each link f.Rate, for both directions together.
func bandwidth(_ context.Context, f Fault, t Target) (applied, error) {
	return impair(t, cmp.Or(f.Direction, Both), "the gate slowed traffic", func(r *Rule) { r.Rate = float64(f.Rate) }), nil
}
