package faults

import (
	"context"
	"fmt"
)

// reset cuts the open connections. If it is to heal, it cuts each new one until then.
func reset(_ context.Context, f Fault, t Target) (applied, error) {
	a := applied{proof: func() (string, error) { return "", noEffect("no connection was open") }}
	if f.Heals() {
		a = impair(t, Requests, "new connections were reset", func(r *Rule) { r.Reset = true })
	}
	n := 0
	for _, p := range t.Paths {
		n += p.Reset()
	}
	if n > 0 {
		a.proof = proven(fmt.Sprintf("open connections reset: %d", n))
	}
	return a, nil
}
