package checkers_test

import (
	"slices"
	"testing"

	"github.com/chaoslock/chaoslock/checkers"
)

// BenchmarkCheck is the Go API: reading a history of 100,000 operations, and checking it.
func BenchmarkCheck(b *testing.B) {
	for _, spec := range cases() {
		spec.Ops, spec.Clients, spec.Unknown, spec.Lease, spec.Seed = 100_000, 8, 0.01, 5000, 7
		b.Run(label(spec), func(b *testing.B) {
			text := encode(spec.Model, slices.Collect(spec.Events()))
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if report := checkers.Check(b.Context(), parse(b, text)); report.Verdict != checkers.Safe {
					b.Fatalf("%+v", report)
				}
			}
		})
	}
}
