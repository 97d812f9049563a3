package faults

import (
	"cmp"
	"context"
	"math/rand/v2"
)

// delay slows replies unless told otherwise, so that each round trip grows by f.By.
func delay(ctx context.Context, f Fault, t Target) (applied, error) {
	if t.Message != nil {
		a, err := hold(ctx, f, t)
		a.lasts = f.By - f.Jitter + rand.N(2*f.Jitter+1) + 1
		return a, err
	}
	return impair(t, cmp.Or(f.Direction, Replies), "the gate delayed traffic", func(r *Rule) { r.Delay, r.Jitter = f.By, f.Jitter }), nil
}
