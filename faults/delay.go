package faults

import (
	"cmp"
	"context"
)

// delay slows replies unless told otherwise, so that each round trip grows by exactly f.By.
func delay(_ context.Context, f Fault, t Target) (applied, error) {
	return impair(t, cmp.Or(f.Direction, Replies), &Rule{Delay: f.By}, "the gate delayed traffic"), nil
}
