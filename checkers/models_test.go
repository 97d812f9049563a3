package checkers_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chaoslock/chaoslock/checkers"
)

func kinds(r checkers.Report) string {
	names := []string{}
	for _, v := range r.Violations {
		names = append(names, string(v.Kind))
	}
	if len(names) == 0 {
		return r.Verdict.String()
	}
	return strings.Join(names, " ")
}

const (
	safe    = "safe"
	illegal = "not-linearizable"
	both    = "overlap not-linearizable"
)

// Each history is checked under several models.
func TestWhatSetsTheModelsApart(t *testing.T) {
	type verdicts = map[string]string
	for _, c := range []struct {
		name, inferred string
		want           verdicts
		history        string
	}{
		{"another's release", "owner", verdicts{"mutex": safe, "owner": both, "lease": both}, `
			0 acquire 0-1 ok
			1 release 2-3 ok
			2 acquire 4-5 ok
			0 read 6-7 ok`},
		{"a release of a free lock", "owner", verdicts{"mutex": illegal, "owner": illegal, "lease": safe}, `
			0 acquire 0-1 ok
			0 release 2-3 ok
			0 release 4-5 ok`},
		{"an unknown release frees only the hold that it was sent for", "owner", verdicts{"mutex": safe, "owner": illegal}, `
			0 acquire 0-1 info
			0 release 2-3 info
			0 acquire 4-5 ok
			0 release 6-7 fail
			1 acquire 10-11 ok`},
		{"an unknown acquire that a release confirms", "owner", verdicts{"owner": illegal, "semaphore": safe}, `
			0 acquire 0-1 info
			1 acquire 2-3 ok
			0 release 4-5 ok
			1 release 6-7 ok`},
		{"nesting", "reentrant", verdicts{"reentrant": safe, "owner": illegal}, `
			0 acquire 0-1 ok
			0 acquire 2-3 ok
			0 release 4-5 ok
			0 release 6-7 ok
			1 acquire 8-9 ok`},
		{"a rival after the inner release", "reentrant", verdicts{"reentrant": both}, `
			0 acquire 0-1 ok
			0 acquire 2-3 ok
			0 release 4-5 ok
			1 acquire 6-7 ok
			0 release 8-9 ok`},
		{"readers together", "rwlock", verdicts{"rwlock": safe, "owner": both}, `
			0 acquire 0-1 ok "mode":"shared"
			1 acquire 2-3 ok "mode":"shared"
			0 release 4-5 ok
			1 release 6-7 ok
			2 acquire 2-8 ok`},
		{"a writer with no gap between two readers", "rwlock", verdicts{"rwlock": both}, `
			0 acquire 0-1 ok "mode":"shared"
			2 acquire 2-8 ok
			1 acquire 3-4 ok "mode":"shared"
			0 release 5-6 ok
			2 release 9-10 ok
			1 release 11-12 ok`},
		{"a downgrade", "rwlock", verdicts{"rwlock": safe}, `
			0 acquire 0-1 ok
			0 acquire 2-3 ok "mode":"shared"
			0 release 4-5 ok "mode":"exclusive"
			1 acquire 6-7 ok "mode":"shared"
			0 release 8-9 ok "mode":"shared"`},
		{"a reader beside a writer that gave up only its read lock", "rwlock", verdicts{"rwlock": both}, `
			0 acquire 0-1 ok "mode":"shared"
			0 acquire 2-3 ok
			0 release 4-5 ok "mode":"shared"
			1 acquire 6-7 ok "mode":"shared"
			0 release 8-9 ok "mode":"exclusive"`},
		{"a token that is shared beyond one holder", "reentrant", verdicts{"reentrant": "token-order"}, `
			0 acquire 0-1 ok "token":5
			0 acquire 2-3 ok "token":5
			0 release 4-5 ok
			0 release 6-7 ok
			1 acquire 8-9 ok "token":5`},
		{"an extend that does not say for how long", "lease", verdicts{"lease": safe}, `
			0 acquire 0-1 ok "valid_until":5000000
			0 extend 2-3 ok
			1 acquire 60-70 ok`},
		{"one more than the permits", "owner", verdicts{"semaphore": both}, `
			0 acquire 0-1 ok
			1 acquire 2-3 ok
			2 acquire 4-5 ok
			0 release 6-7 ok
			1 release 6-7 ok`},
		{"tokens that only the holds put in the wrong order", "fenced", verdicts{"fenced": illegal, "owner": safe}, `
			0 acquire 0-1 ok "token":2
			1 acquire 0-9 ok "token":1
			0 release 2-3 ok
			1 release 10-11 ok`},
		{"a validity", "lease", verdicts{"lease": safe, "owner": illegal, "fenced": "inconclusive", "register": "inconclusive"}, `
			0 acquire 0-1 ok "valid_until":5000000
			1 acquire 6-7 ok`},
		{"keys are apart", "owner", verdicts{"owner": safe, "mutex": safe}, `
			0 acquire 0-1 ok "key":"a"
			1 acquire 2-3 ok "key":"b"
			0 release 4-5 ok "key":"a"`},
		{"a write that timed out and came late", "register", verdicts{"register": safe, "mutex": "inconclusive"}, `
			0 write 0-1 info "value":1
			1 write 2-3 ok "value":2
			1 read 4-5 ok "value":2
			1 cas 6-7 ok "value":[1,"x"]
			1 read 8-9 ok "value":"x"`},
		{"a stale read", "register", verdicts{"register": illegal}, `
			0 write 0-1 ok "value":1
			0 write 2-3 ok "value":2
			1 read 4-5 ok "value":1`},
		{"an unknown write of the same value hides another", "register", verdicts{"register": safe}, `
			0 write 0-1 ok "value":3
			1 write 2-9 ok "value":1
			0 write 3-4 info "value":3
			0 cas 5-6 ok "value":[3,2]
			0 read 10-11 ok "value":2`},
		{"an unknown write that is needed twice", "register", verdicts{"register": illegal}, `
			0 write 0-1 info "value":1
			1 read 2-3 ok "value":1
			1 write 4-5 ok "value":2
			1 write 6-7 ok "value":2
			1 read 8-9 ok "value":1`},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := checkers.Check(t.Context(), script(t, "", c.history)).Model; got != c.inferred {
				t.Errorf("inferred %s, want %s", got, c.inferred)
			}
			for model, want := range c.want {
				h := script(t, fmt.Sprintf(`"model":%q,"permits":2`, model), c.history)
				if report := checkers.Check(t.Context(), h); kinds(report) != want {
					t.Errorf("as %s: got %+v, want %s", model, report, want)
				}
			}
		})
	}
}

func TestRefusalsAndFairness(t *testing.T) {
	const fair = lease + `,"fair":true`
	for _, c := range []struct{ name, header, want, history string }{
		{"a refusal that left the lock taken", lease, "false-refusal", "0 acquire 0-1 fail\n1 acquire 5-6 fail\n1 acquire 110-111 ok"},
		{"one that did not", lease, safe, "0 acquire 0-1 fail\n1 acquire 5-6 ok"},
		{"two that backed off from each other", lease, safe, "0 acquire 0-2 fail\n1 acquire 1-3 fail\n0 acquire 5-7 fail\n1 acquire 6-8 fail\n1 acquire 9-9 ok"},
		{"a hand-over to a waiter", lease, safe, "0 acquire 0-1 ok\n1 acquire 2-6 ok\n0 release 4-5 ok\n2 acquire 10-11 fail\n2 acquire 12-13 fail"},
		{"a holder explains them", lease, safe, "2 acquire 0-0 ok\n0 acquire 1-2 fail\n1 acquire 5-6 fail"},
		{"so does an unknown acquire", lease, safe, "2 acquire 0-0 info\n0 acquire 1-2 fail\n1 acquire 5-6 fail\n1 acquire 110-111 ok"},
		{"and a lost quorum", lease, safe, `nemesis kill 1 "touched":[],"degraded":true` + "\n0 acquire 2-3 fail\n1 acquire 5-6 fail\n1 acquire 110-111 ok"},
		{"no lease, so fail may mean an error", `"model":"owner"`, safe, "0 acquire 0-1 fail\n1 acquire 5-6 fail\n1 acquire 110-111 ok"},

		{"a retry loop is overtaken", fair, "unfair", "0 acquire 0-1 ok\n1 acquire 2-3 fail\n0 release 4-5 ok\n2 acquire 6-7 ok\n2 release 8-9 ok\n1 acquire 10-11 ok"},
		{"which is allowed by default", lease, safe, "0 acquire 0-1 ok\n1 acquire 2-3 fail\n0 release 4-5 ok\n2 acquire 6-7 ok\n2 release 8-9 ok\n1 acquire 10-11 ok"},
		{"a queued waiter is overtaken", fair, "unfair", "0 acquire 0-1 ok\n1 acquire 2-11 ok\n1 queued 3\n2 acquire 4-7 ok\n0 release 5-6 ok\n2 release 8-9 ok"},
		{"by one that asked before it was seen", fair, safe, "0 acquire 0-1 ok\n1 acquire 2-11 ok\n1 queued 4\n2 acquire 3-7 ok\n0 release 5-6 ok\n2 release 8-9 ok"},
		{"a waiter that had given up", fair, safe, "0 acquire 0-1 ok\n1 acquire 2-3 fail\n0 release 4-5 ok\n2 acquire 6-7 ok"},
	} {
		if report := checkers.Check(t.Context(), script(t, c.header, c.history)); kinds(report) != c.want {
			t.Errorf("%s: got %+v, want %s", c.name, report, c.want)
		}
	}
}

func TestSkewExcusesOnlyWhatTheClocksCan(t *testing.T) {
	for name, text := range map[string]string{
		"lock":     "0 acquire 0-1 ok\n1 acquire 50-52 ok\n0 release 60-61 ok\n1 release 90-91 ok",
		"no end":   "0 acquire 0-1 ok \"valid_until\":60000000\n1 acquire 50-52 ok\n0 call 30-60 ok\n1 release 90-91 ok",
		"register": "0 write 0-1 ok \"value\":1\n0 write 50-52 ok \"value\":2\n1 read 60-61 ok \"value\":1",
	} {
		for skew, want := range map[time.Duration]checkers.Verdict{3 * time.Millisecond: checkers.Violated, 4 * time.Millisecond: checkers.Safe} {
			h := script(t, "", text)
			h.Widen(skew)
			report := checkers.Check(t.Context(), h)
			if report.Verdict != want {
				t.Errorf("%s, with a skew of %v: got %+v", name, skew, report)
			} else if want == checkers.Violated && report.Violations[0].Witness[0].Time > int64(time.Millisecond) {
				t.Errorf("%s: the witness does not give the times on the lines: %+v", name, report)
			}
		}
	}
}

func TestManyBadKeysGiveABoundedReport(t *testing.T) {
	var text strings.Builder
	for key := range 500 {
		fmt.Fprintf(&text, "%d release 0-1 ok \"key\":%[1]d\n", key)
	}
	report := checkers.Check(t.Context(), script(t, "", text.String()))
	if len(report.Violations) != 100 || report.Violations[99].Key != "99" || !strings.Contains(report.Warnings[0], "400 more keys") {
		t.Errorf("%d violations, and %q", len(report.Violations), report.Warnings)
	}
}
