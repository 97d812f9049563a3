package checkers

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/chaoslock/chaoslock/checkers/history"
)

func TestZonesAgreeWithPorcupine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &subject{scope: &scope{History: &history.History{Header: history.Header{Lease: 8}}}}
		for p := range rapid.Int32Range(1, 5).Draw(t, "clients") {
			now := rapid.Int64Range(0, 30).Draw(t, "start")
			for _, f := range []history.Func{history.Acquire, history.Extend, history.Release} {
				op := history.Op{Process: p, F: f, Call: now, ValidUntil: history.None, Outcome: history.OK}
				op.Return = op.Call + rapid.Int64Range(0, 6).Draw(t, "takes")
				if f != history.Acquire {
					op.Outcome = history.Type(rapid.IntRange(1, 3).Draw(t, "outcome"))
				}
				now = op.Return + rapid.Int64Range(1, 3).Draw(t, "thinks")
				s.ops = append(s.ops, op)
			}
		}
		slices.SortStableFunc(s.ops, func(a, b history.Op) int { return cmp.Compare(a.Call, b.Call) })
		s.holds = s.findHolds()
		var all []*hold
		for i := range s.holds {
			all = append(all, &s.holds[i])
		}
		if zones, want := len(slices.Collect(notLinearizable(s))) == 0, leaseLinearizable(all...); zones != want {
			t.Fatalf("zones say %v and Porcupine %v", zones, want)
		}
	})
}
