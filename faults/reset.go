package faults

import (
	"context"
	"fmt"
)

func reset(_ context.Context, _ Fault, t Target) (applied, error) {
	n := 0
	for _, p := range t.Paths {
		n += p.Reset()
	}
	if n == 0 {
		return applied{}, noEffect("no connection was open")
	}
	return applied{proof: proven(fmt.Sprintf("open connections reset: %d", n))}, nil
}
