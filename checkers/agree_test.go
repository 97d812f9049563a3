package checkers_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/checkers/history"
	"github.com/chaoslock/chaoslock/internal/synth"
)

var histories = flag.Int("histories", 20_000, "how many random histories to compare with Porcupine")

// cases are the models, with the register twice since it has two fast paths.
func cases() []synth.Spec {
	specs := []synth.Spec{{Model: "register", Values: 3}}
	for _, name := range checkers.Models() {
		specs = append(specs, synth.Spec{Model: name})
	}
	return specs
}

func label(s synth.Spec) string { return fmt.Sprintf("%s/%d", s.Model, s.Values) }

func encode(model string, events []synth.Event) []byte {
	text := fmt.Appendf(nil, "{\"chaoslock\":1,\"model\":%q,\"permits\":%d}\n", model, synth.Permits)
	for _, e := range events {
		text = e.AppendJSON(text)
	}
	return text
}

func parse(t testing.TB, text []byte) *history.History {
	t.Helper()
	h, err := history.Parse(t.Context(), bytes.NewReader(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return h
}

// mutate changes one thing, and keeps the history well formed.
func mutate(r *rand.Rand, events []synth.Event) {
	i := r.IntN(len(events))
	e := &events[i]
	switch r.IntN(5) {
	case 0, 1:
		if e.Type != "invoke" {
			e.Type = []string{"ok", "ok", "fail", "info"}[r.IntN(4)]
		}
	case 2:
		if e.Old = max(e.Old+r.Int64N(3)-1, 0); e.F == "read" || r.IntN(4) == 0 {
			e.Value = max(e.Value+r.Int64N(5)-2, 0)
		}
		e.Shared = e.F == "acquire" && !e.Shared
	case 3:
		if e.Token != 0 {
			e.Token = max(e.Token+r.Int64N(5)-2, 1)
		}
		if e.F != "release" && e.Type == "ok" && r.IntN(2) == 0 {
			e.ValidUntil = e.Time + r.Int64N(40)
		}
	default: // move it ahead of other processes' events
		for n := r.IntN(12); n > 0 && i > 0 && events[i-1].Process != events[i].Process; n, i = n-1, i-1 {
			events[i-1], events[i] = events[i], events[i-1]
			events[i-1].Time, events[i].Time = events[i].Time, events[i-1].Time
		}
	}
}

func TestFastPathsAgreeWithPorcupine(t *testing.T) {
	for _, spec := range cases() {
		t.Run(label(spec), func(t *testing.T) {
			t.Parallel()
			n, illegal := *histories/len(cases())+1, 0
			for seed := range uint64(n) {
				r := rand.New(rand.NewPCG(seed, 2))
				spec.Seed, spec.Ops, spec.Clients, spec.Lease = seed, 2+r.IntN(16), 1+r.IntN(5), 3+r.Int64N(30)
				if spec.Unknown = []float64{0, 0.1, 0.3}[r.IntN(3)]; spec.Model == "register" && r.IntN(4) == 0 {
					spec.Ops, spec.Clients, spec.Unknown = 30+r.IntN(30), 3+r.IntN(6), spec.Unknown/3 // long enough to go back over checkpoints
				}
				spec.Sloppy, spec.Busy = 0.4*float64(r.IntN(3)), r.IntN(2) == 0
				events := slices.Collect(spec.Events())
				for range r.IntN(6) {
					mutate(r, events)
				}
				for i, tick := 0, 1+r.Int64N(3)*r.Int64N(4); i < len(events); i++ { // equal timestamps
					events[i].Time, events[i].ValidUntil = events[i].Time/tick, events[i].ValidUntil/tick
				}
				text := encode(spec.Model, events)
				h := parse(t, text)
				if r.IntN(10) == 0 && len(h.Ops) < 12 {
					h.Widen(1)
				}
				fast, want := checkers.Check(t.Context(), h), checkers.CheckPlain(t.Context(), h).Has(checkers.NotLinearizable)
				if fast.Has(checkers.NotLinearizable) != want {
					t.Fatalf("seed %d, skew %d: Porcupine finds a violation: %v, but we say %+v\n%s", seed, h.Skew, want, fast, text)
				}
				for _, v := range fast.Violations {
					if len(v.Witness) < 2 || bytes.Contains([]byte(v.Message), []byte("%!")) {
						t.Fatalf("seed %d: a poor witness: %+v\n%s", seed, v, text)
					}
				}
				if want {
					illegal++
				}
			}
			if t.Logf("%d of %d were not linearizable", illegal, n); illegal < n/20 || illegal > n-n/20 {
				t.Errorf("that is too one-sided to show agreement")
			}
		})
	}
}

// The simulated store is correct by construction, so this tests the models themselves, and not only their fast paths.
func TestSimulatedHistoriesGetTheirKnownVerdicts(t *testing.T) {
	for _, spec := range cases() {
		t.Run(label(spec), func(t *testing.T) {
			for seed := range uint64(12) {
				spec.Seed, spec.Ops, spec.Clients, spec.Unknown, spec.Lease = seed, 2000, 2+2*int(seed), 0.03, 2000
				spec.Violation = seed%2 == 1
				report := checkers.Check(t.Context(), parse(t, encode(spec.Model, slices.Collect(spec.Events()))))
				if report.Has(checkers.NotLinearizable) != spec.Violation || !spec.Violation && report.Verdict != checkers.Safe {
					t.Errorf("%+v: got %+v", spec, report)
				}
			}
		})
	}
}

// Unknown outcomes are where tying a release to a hold can go wrong, and raise a false alarm.
func TestACorrectStoreIsNeverAccused(t *testing.T) {
	for _, spec := range cases() {
		for seed := range uint64(*histories / 20) {
			spec.Seed, spec.Ops, spec.Clients, spec.Unknown, spec.Lease = seed, 60, 2+int(seed%3), 0.3, 300
			text := encode(spec.Model, slices.Collect(spec.Events()))
			if report := checkers.Check(t.Context(), parse(t, text)); report.Verdict == checkers.Violated {
				t.Errorf("%+v\n%s", report, text)
				break
			}
		}
	}
}
