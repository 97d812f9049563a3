package checkers_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/chaoslock/chaoslock/checkers"
)

const (
	lease  = `"model":"lease","lease":100000000`
	aRun   = lease + `,"run":true`
	renews = lease + `,"renews":true`
	stock  = lease + `,"stock":2`
)

// epilogue ends a history as a whole run would, with a lock that has been granted.
const epilogue = `
9 acquire 9000-9001 ok "key":"other"
nemesis end 9999`

func TestViolations(t *testing.T) {
	for _, c := range []struct{ name, header, want, history string }{
		{"taking turns", lease, "", `
			0 acquire 0-1 ok
			1 acquire 2-3 fail
			0 release 10-11 ok
			1 acquire 12-13 ok
			1 release 20-21 ok`},
		{"a grant that returns before the release does", lease, "", `
			0 acquire 0-1 ok
			1 acquire 2-11 ok
			0 release 10-15 ok`},
		{"a grant at the instant of the release", lease, "", `
			0 acquire 0-1 ok
			0 release 10-11 ok
			1 acquire 9-10 ok
			1 release 20-21 ok`},
		{"the lease ran out", lease, "overlap", `
			0 acquire 0-1 ok
			1 acquire 101-102 ok
			0 release 150-151 fail
			1 release 160-161 ok`},
		{"the store forgot", lease, "overlap broken-promise not-linearizable", `
			0 acquire 0-1 ok
			1 acquire 20-21 ok
			1 release 30-31 ok
			0 release 40-41 fail`},
		{"a dead holder's lease ran out", lease, "", `
			0 acquire 0-1 ok
			1 acquire 101-102 ok`},
		{"a dead holder's lease was cut short", lease, "not-linearizable", `
			0 acquire 0-1 ok
			1 acquire 50-51 ok`},
		{"a holder that was alive past its lease", lease, "overlap", `
			0 acquire 0-1 ok
			0 call 2- info
			1 acquire 101-102 ok
			0 alive 150`},
		{"a restart, not a release that timed out, lost the lock", lease, "overlap", `
			0 acquire 0-1 ok
			1 acquire 101-102 ok
			0 release 110-111 info
			nemesis restart 115
			1 release 120-121 fail`},
		{"an unknown release may have freed it", lease, "", `
			0 acquire 0-1 ok
			0 release 5-6 info
			1 acquire 50-51 ok`},
		{"a failed release did not", lease, "not-linearizable", `
			0 acquire 0-1 ok
			0 release 5-6 fail
			1 acquire 50-51 ok`},
		{"an unknown acquire is no hold", lease, "", `
			0 acquire 0-1 info
			1 acquire 2-3 ok
			0 read 4-5 ok`},
		{"an extend continues the promise with no gap", lease, "overlap broken-promise not-linearizable", `
			0 acquire 0-1 ok
			1 acquire 110-111 ok
			0 extend 120-121 ok
			1 release 130-131 ok
			0 release 140-141 ok`},
		{"a failed extend does not", lease, "overlap", `
			0 acquire 0-1 ok
			1 acquire 110-111 ok
			0 extend 120-121 fail
			0 release 140-141 fail`},
		{"a reported validity replaces the lease", lease, "overlap", `
			0 acquire 0-1 ok "valid_until":40000000
			1 acquire 50-51 ok
			0 release 60-61 fail`},
		{"a late grant is a promise for an instant", lease, "overlap broken-promise", `
			0 acquire 0-150 ok
			1 acquire 110-111 ok
			0 release 160-161 fail
			1 release 170-171 ok`},
		{"a renewing lock lapses with no fault", renews, "overlap broken-promise not-linearizable", `
			0 acquire 0-1 ok
			nemesis delay 2 "touched":[]
			1 acquire 500-501 ok
			1 release 510-511 ok
			0 release 600-601 fail`},
		{"a renewing lock lapses under a fault", renews, "overlap", `
			0 acquire 0-1 ok
			nemesis partition 2 "touched":[0]
			1 acquire 500-501 ok
			0 release 600-601 fail`},
		{"a fault that had healed is no excuse", renews, "overlap broken-promise not-linearizable", `
			nemesis partition 1 "touched":[0]
			nemesis heal 2 "touched":[]
			0 acquire 3-4 ok
			1 acquire 500-501 ok
			1 release 510-511 ok
			0 release 600-601 fail`},
		{"the holder is told in time", renews + `,"reports_loss":true`, "overlap", `
			0 acquire 0-1 ok
			nemesis partition 2 "touched":[0]
			0 lost 90
			1 acquire 110-111 ok
			0 release 600-601 fail`},
		{"the holder is told too late", renews + `,"reports_loss":true`, "overlap broken-promise", `
			0 acquire 0-1 ok
			nemesis partition 2 "touched":[0]
			1 acquire 110-111 ok
			0 lost 120
			0 release 600-601 fail`},
		{"a paused holder is told just after it wakes", renews + `,"reports_loss":true`, "overlap", `
			0 acquire 0-1 ok
			nemesis pause 2 "touched":[0],"paused":[0]
			nemesis heal 200 "touched":[]
			1 acquire 210-211 ok
			0 lost 220
			0 release 600-601 fail`},
		{"a paused holder is never told", renews + `,"reports_loss":true`, "overlap broken-promise", `
			0 acquire 0-1 ok
			nemesis pause 2 "touched":[0],"paused":[0]
			nemesis heal 200 "touched":[]
			1 acquire 300-301 ok
			0 release 600-601 fail`},
		{"a waiter that is touched, but can reach a quorum", aRun, "stuck", `
			0 acquire 0-1 ok
			nemesis partition 5 "cut_off":[]
			1 acquire 2-4000 fail`},
		{"a late release that answers ok and does no harm", lease, "overlap", `
			0 acquire 0-1 ok
			1 acquire 101-102 ok
			0 release 110-111 ok
			1 release 120-121 ok`},
		{"a late release, and the holder's own then fails", lease, "overlap foreign-release", `
			0 acquire 0-1 ok
			1 acquire 101-102 ok
			0 release 110-111 ok
			1 release 120-121 fail`},
		{"the same, but past the holder's promise", lease, "overlap", `
			0 acquire 0-1 ok
			1 acquire 101-102 ok
			0 release 110-111 ok
			1 release 220-221 fail`},
		{"a release held on the wire lets a third in", lease, "overlap broken-promise not-linearizable foreign-release", `
			0 acquire 0-1 ok
			0 release 10-50 info
			1 acquire 101-102 ok
			2 acquire 120-121 ok
			1 release 130-131 ok`},
		{"a release that made way is not foreign", lease, "overlap broken-promise not-linearizable", `
			0 acquire 0-1 ok
			0 release 10-14 ok
			1 acquire 11-12 ok
			2 acquire 20-21 ok
			1 release 30-31 ok`},
		{"tokens rise", lease, "", `
			0 acquire 0-1 ok "token":1
			0 release 2-3 ok
			1 acquire 4-5 ok "token":5`},
		{"a token repeats", lease, "token-order", `
			0 acquire 0-1 ok "token":5
			0 release 2-3 ok
			1 acquire 4-5 ok "token":5`},
		{"a stale write is taken", lease, "stale-write", `
			1 write 0-1 ok "token":2,"value":1
			0 write 2-3 ok "token":1,"value":2`},
		{"a stale write is refused, or concurrent", lease, "", `
			1 write 0-5 ok "token":2,"value":1
			2 write 4-6 ok "token":1,"value":2
			0 write 7-8 fail "token":1,"value":3`},
		{"stock goes down", stock, "", `
			0 write 0-1 ok "value":1
			1 write 2-3 ok "value":0
			auditor read 4-5 ok "value":0`},
		{"two sales deduct one item", stock, "lost-update", `
			0 read 0-1 ok "value":2
			1 read 0-1 ok "value":2
			0 write 2-3 ok "value":1
			1 write 4-5 ok "value":1`},
		{"the final stock misses a sale", stock, "lost-update", `
			0 write 0-1 ok "value":1
			1 write 2-3 ok "value":0
			auditor read 4-5 ok "value":1`},
		{"more is sold than there was", stock, "oversell", `
			0 write 0-1 ok "value":1
			1 write 2-3 ok "value":0
			2 write 4-5 ok "value":-1`},
		{"a free lock cannot be had", aRun, "stuck", `
			0 acquire 0-1 ok
			1 acquire 2-1000 fail
			1 acquire 1001-2300 info`},
		{"a wait that is not yet long enough", aRun, "", `
			0 acquire 0-1 ok
			1 acquire 2-2100 fail`},
		{"a wait behind a live holder", aRun + `,"renews":true`, "", `
			0 acquire 0-1 ok
			1 acquire 2-5001 ok
			0 release 5000-5001 ok`},
		{"two tries far apart", aRun, "", `
			0 acquire 0-1 ok
			1 acquire 2-3 fail
			1 acquire 5000-5001 fail`},
		{"a waiter that is cut off", aRun, "", `
			0 acquire 0-1 ok
			nemesis partition 1500 "touched":[1]
			nemesis heal 2000 "touched":[]
			1 acquire 2-4000 fail`},
		{"a waiter with no quorum", aRun, "", `
			0 acquire 0-1 ok
			nemesis kill 5 "touched":[],"degraded":true
			1 acquire 2-4000 fail`},
		{"still stuck long after the healing", aRun, "stuck", `
			0 acquire 0-1 ok
			nemesis partition 5 "touched":[1]
			nemesis heal 1000 "touched":[]
			1 acquire 2-4000 fail`},
	} {
		t.Run(c.name, func(t *testing.T) {
			report := checkers.Check(t.Context(), script(t, c.header, c.history+epilogue))
			var got []string
			for _, v := range report.Violations {
				got = append(got, string(v.Kind))
				if v.Message == "" || len(v.Witness) == 0 || slices.ContainsFunc(v.Witness, func(e checkers.Event) bool { return e.Line < 2 }) {
					t.Errorf("%s has no proper witness: %+v", v.Kind, v)
				}
			}
			want := checkers.Violated
			if c.want == "" {
				want = checkers.Safe
			}
			if strings.Join(got, " ") != c.want || report.Verdict != want {
				t.Errorf("got %v %q %q, want %v %q", report.Verdict, got, report.Reasons, want, c.want)
			}
		})
	}
}

func TestInconclusive(t *testing.T) {
	const turns = "0 acquire 0-1 ok\n0 release 2-3 ok\n1 acquire 4-5 ok\n"
	const overlap = "0 acquire 0-1 ok\n1 acquire 2-3 ok\n0 release 4-5 ok\n"
	const run, end = lease + `,"run":true`, "nemesis end 9"
	for _, c := range []struct{ name, header, history, reason string }{
		{"nothing succeeded", lease, "0 acquire 0-1 fail\n1 acquire 0-", "no operation succeeded"},
		{"a run that was cut short", run, turns, "stops before"},
		{"a single acquire", run, "0 acquire 0-1 ok\n1 acquire 2-3 info\n" + end, "only one client"},
		{"no grant", run, "0 acquire 0-1 info\n1 acquire 2-3 fail\nauditor read 4-5 ok\n" + end, "never granted"},
		{"a fault with no effect", run, turns + `nemesis doubt 8 "value":"no traffic"` + "\n" + end, "no traffic"},
		{"a stall voids even a violation", run, overlap + `nemesis void 8 "value":"stalled"` + "\n" + end, "stalled"},
	} {
		t.Run(c.name, func(t *testing.T) {
			report := checkers.Check(t.Context(), script(t, c.header, c.history))
			if report.Verdict != checkers.Inconclusive || !strings.Contains(strings.Join(report.Reasons, "\n"), c.reason) {
				t.Errorf("got %v %q, want inconclusive with %q", report.Verdict, report.Reasons, c.reason)
			}
		})
	}
	t.Run("the same run, whole, is safe", func(t *testing.T) {
		if report := checkers.Check(t.Context(), script(t, run, turns+end)); report.Verdict != checkers.Safe {
			t.Errorf("got %+v", report)
		}
	})
	t.Run("out of time", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if report := checkers.Check(ctx, script(t, lease, turns)); report.Verdict != checkers.Inconclusive {
			t.Errorf("got %+v", report)
		}
	})
	if (checkers.Report{}).Verdict != checkers.Inconclusive {
		t.Error("the zero verdict is not inconclusive")
	}
}
