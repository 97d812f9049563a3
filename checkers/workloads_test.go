package checkers_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/checkers/history"
)

func TestWorkloadViolations(t *testing.T) {
	const (
		once      = lease + `,"once":true`
		rw        = `"model":"rwlock","lease":100000000,"renews":true`
		crossWait = `
			0 acquire 0-1 ok "key":"a"
			1 acquire 0-1 ok "key":"b"
			0 acquire 2-3000 info "key":"b"
			`
	)
	for _, c := range []struct{ name, header, want, says, history string }{
		{"a write that is rolled back sells nothing", stock, "", "", `
			3 acquire 0-1 ok "key":"l"
			0 begin 0-1 ok
			0 write 2-3 ok "value":1
			0 rollback 4-5 ok
			1 begin 0-1 ok
			1 write 6-7 ok "value":1
			1 commit 8-9 ok`},
		{"nor does one whose commit is refused, or never comes", stock, "", "", `
			nemesis end 99
			3 acquire 0-1 ok "key":"l"
			0 begin 0-1 ok
			0 write 2-3 ok "value":1
			0 commit 4-5 fail
			1 begin 0-1 ok
			1 write 6-7 ok "value":1
			2 write 8-9 ok "value":1`},
		{"a read before the commit may see the old stock", stock, "", "", `
			3 acquire 0-1 ok "key":"l"
			0 begin 0-1 ok
			0 write 2-3 ok "value":1
			1 read 4-5 ok "value":2
			0 commit 6-7 ok`},
		{"two commits of one deduction", stock, "lost-update", "", `
			0 begin 0-1 ok
			0 write 2-3 ok "value":1
			1 begin 0-1 ok
			1 write 4-7 ok "value":1
			0 commit 5-6 ok
			1 commit 8-9 ok`},

		{"a snapshot may show the old stock", stock, "", "", `
			0 begin 0-1 ok
			1 write 2-3 ok "value":1
			0 read 4-5 ok "value":2
			0 commit 6-7 ok`},
		{"a commit that may have repeated a deduction", stock, "inconclusive", "", `
			0 begin 0-1 ok
			0 write 2-3 ok "value":1
			0 commit 4-5 info
			1 write 6-7 ok "value":1`},

		{"a snapshot of a register", `"model":"register"`, "", "", `
			1 write 0-5 ok "value":1
			0 begin 10-11 ok
			1 write 20-25 ok "value":2
			1 write 30-35 ok "value":2
			0 read 40-45 ok "value":1`},
		{"a transaction sees its own write, which is then undone", `"model":"register"`, "", "", `
			1 write 0-1 ok "value":1
			0 begin 2-3 ok
			0 write 4-5 ok "value":2
			0 read 6-7 ok "value":2
			0 rollback 8-9 ok`},

		{"and no other value", `"model":"register"`, "not-linearizable", "", `
			0 begin 0-1 ok
			0 write 2-3 ok "value":2
			0 read 4-5 ok "value":7
			0 commit 6-7 ok`},
		{"a dirty read", `"model":"register"`, "not-linearizable", "", `
			0 begin 0-1 ok
			0 write 2-3 ok "value":2
			1 read 4-5 ok "value":2
			0 commit 20-21 ok`},
		{"a commit under a token that has been passed", stock, "stale-write", "", `
			0 begin 0-1 ok
			0 write 2-3 ok "token":1,"value":1
			1 write 10-11 ok "token":2,"value":0
			0 commit 20-21 ok`},
		{"a holder that is last heard from in a transaction", lease, "overlap", "", `
			0 acquire 0-1 ok
			0 begin 2-3 ok
			1 acquire 150-151 ok
			0 read 200- info`},
		{"an oversell that only the stock shows", stock, "oversell", "the stock is -1", `
			0 write 0-1 info "value":1
			1 write 2-3 ok "value":0
			2 write 4-5 ok "value":-1
			auditor read 6-7 ok "value":-1`},

		{"a hand-over is no foreign release", renews, "", "", `
			0 acquire 0-1 ok
			0 release 10-14 ok
			1 acquire 11-12 ok
			1 release 30-31 fail`},
		{"a token kept from an earlier hold", `"model":"reentrant"`, "token-order", "", `
			0 acquire 0-1 ok "token":5
			0 release 2-3 ok
			0 acquire 4-5 ok "token":5`},
		{"or from one that may not have ended", `"model":"reentrant"`, "", "", `
			0 acquire 0-1 ok "token":5
			0 acquire 2-3 info
			0 release 4-5 ok
			0 acquire 6-7 ok "token":5`},

		{"a job done once", once, "", "", `
			0 acquire 0-1 ok
			0 work 2-3 ok
			auditor read 9-10 ok "value":1`},
		{"a job done twice", once, "duplicate", "client 1 did the work", `
			0 work 2-3 ok
			1 work 4-5 ok`},
		{"a second time that only the count shows", once, "duplicate", "done 2 times", `
			0 work 2-3 info
			1 work 4-5 ok
			auditor read 9-10 ok "value":2`},
		{"a job that nobody did", once, "missed", "", `
			0 acquire 0-1 ok
			auditor read 9-10 ok "value":0`},
		{"a count taken while the work went on", once, "", "", `
			0 work 10-30 ok
			1 read 20-25 ok "value":0`},
		{"a void in capitals", once, "inconclusive", "", `
			0 work 2-3 ok
			nemesis VOID 5 "value":"the host stalled"`},
		{"a run cut short has missed nothing", once, "inconclusive", "", `
			0 acquire 0-1 ok
			nemesis doubt 5 "value":"client 0 was still in its call"
			auditor read 9-10 ok "value":0`},

		{"a stamp that is not validated is no hold", rw, "", "", `
			0 acquire 0-1 ok "mode":"optimistic"
			1 acquire 2-3 ok
			1 release 4-5 ok
			0 release 6-7 fail`},
		{"the release of a lock taken within a stamp does not validate it", rw, "", "", `
			0 acquire 0-1 ok "mode":"optimistic"
			1 acquire 2-3 ok
			1 release 4-5 ok
			0 acquire 6-7 ok "mode":"shared"
			0 release 8-9 ok
			0 release 10-11 fail`},
		{"a stamp that is validated across a writer", rw, "overlap broken-promise not-linearizable", "", `
			0 acquire 0-1 ok "mode":"optimistic"
			1 acquire 2-3 ok
			1 release 4-5 ok
			0 release 6-7 ok`},

		{"or across one that came before its own write", rw, "overlap broken-promise not-linearizable", "", `
			0 acquire 0-1 ok "mode":"optimistic"
			1 acquire 2-3 ok
			1 release 4-5 ok
			0 acquire 6-7 ok
			0 release 8-9 ok "mode":"exclusive"
			0 release 10-11 ok`},

		{"a fair lock keeps a free lock for the first in line", lease + `,"fair":true`, "", "", `
			0 acquire 0-1 ok
			1 acquire 2-3 fail
			0 release 4-5 ok
			2 acquire 6-7 fail
			2 acquire 8-9 fail`},
		{"but not for one that left long ago", lease + `,"fair":true`, "false-refusal", "", `
			0 acquire 0-1 ok
			1 acquire 2-3 fail
			0 release 4-5 ok
			2 acquire 5000-5001 fail
			0 acquire 5002-5003 fail`},
		{"a waiter that is passed until it gives up", lease + `,"fair":true`, "unfair", "", `
			0 acquire 0-1 ok
			1 acquire 2-900 fail
			1 queued 12
			2 acquire 20-31 ok
			0 release 30-31 ok
			2 release 40-41 ok`},
		{"a fair lock that refuses with nobody in line", lease + `,"fair":true`, "false-refusal", "", `
			0 acquire 0-1 ok
			0 release 4-5 ok
			2 acquire 6-7 fail
			1 acquire 8-9 fail`},

		{"two that wait for each other", renews, "deadlock", `client 0 waits for "b", which client 1 holds; client 1 waits for "a", which client 0 holds`,
			crossWait + `1 acquire 2-3000 info "key":"a"`},
		{"one that never returns, and is still alive", renews, "deadlock", "", crossWait + `1 acquire 2- info "key":"a"
			1 alive 3000`},
		{"leases that have run out", lease, "", "", crossWait + `1 acquire 2-3000 info "key":"a"`},
		{"not for long enough", renews, "", "", crossWait + `1 acquire 2-1000 info "key":"a"`},
		{"one of them gives up", renews, "", "", crossWait + `1 acquire 2-3000 fail "key":"a"
			1 release 3001-3002 ok "key":"b"`},
		{"one is only cut off", renews, "", "", crossWait + `1 acquire 2-3000 info "key":"a"
			nemesis partition 2 "touched":[1]`},
		{"a fault of an instant excuses nothing later", renews, "deadlock", "", crossWait + `1 acquire 2-3000 info "key":"a"
			nemesis restart 1`},
		{"one that is healed does until then", renews, "", "", crossWait + `1 acquire 2-3000 info "key":"a"
			nemesis partition 1
			nemesis heal 2900`},
		{"and no longer", renews, "deadlock", "", crossWait + `1 acquire 2-3000 info "key":"a"
			nemesis partition 1
			nemesis heal 100`},
		{"a chain with no cycle", renews, "", "", crossWait + `2 acquire 2-3000 info "key":"a"`},
		{"a holder that waits for itself", renews, "deadlock", "which it holds itself", `
			0 acquire 0-1 ok
			1 acquire 1-3000 info
			0 acquire 2-3000 info`},
		{"a reader that wants to write, behind one at work", rw, "", "", `
			0 acquire 0-1 ok "mode":"shared"
			1 acquire 0-1 ok "mode":"shared"
			0 acquire 2-3000 info
			1 release 2900-2901 ok
			1 acquire 2950-3000 info "mode":"shared"`},
		{"a second permit, while the other is in use", renews + `,"model":"semaphore","permits":2`, "", "", `
			0 acquire 0-1 ok
			1 acquire 0-1 ok
			0 acquire 2-3000 info
			1 alive 3000`},
		{"two readers that both want to write", rw, "deadlock", "client 1 holds", `
			0 acquire 0-1 ok "mode":"shared"
			1 acquire 0-1 ok "mode":"shared"
			0 acquire 2-3000 info
			1 acquire 2-3000 info`},

		{"a queue at its bound", lease + `,"backlog":1`, "", "", `
			0 acquire 0-1 ok
			arrivals arrived 1
			0 started 2
			arrivals arrived 3`},
		{"a queue past it", lease + `,"backlog":1`, "backlog", "3 orders were waiting", `
			arrivals arrived 1
			arrivals arrived 2
			arrivals arrived 3
			0 started 4`},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := checkers.Check(t.Context(), script(t, c.header, c.history))
			var kinds, messages []string
			for _, v := range r.Violations {
				kinds, messages = append(kinds, string(v.Kind)), append(messages, v.Message)
			}
			if r.Verdict == checkers.Inconclusive {
				kinds = []string{"inconclusive"}
			}
			if strings.Join(kinds, " ") != c.want || !strings.Contains(strings.Join(messages, "\n"), c.says) {
				t.Errorf("want %q and the words %q, got %+v", c.want, c.says, r)
			}
		})
	}
}

func TestARunIsCheckedPastItsHundredthViolation(t *testing.T) {
	var lines strings.Builder
	for key := range 200 {
		fmt.Fprintf(&lines, "a%[1]d work 0-1 ok \"key\":\"%[1]d\"\nb%[1]d work 2-3 ok \"key\":\"%[1]d\"\n", key)
	}
	r := checkers.Check(t.Context(), script(t, aRun+`,"once":true`, lines.String()+`auditor read 9-10 ok "key":"last","value":0`))
	if !r.Has(checkers.Missed) || len(r.Violations) != 101 {
		t.Errorf("got %d violations, missed among them: %v", len(r.Violations), r.Has(checkers.Missed))
	}
}

func TestThePlainCheckIsNotSafeWithNothingToCheck(t *testing.T) {
	for _, header := range []string{stock, stock + "," + aRun} {
		r := checkers.CheckPlain(t.Context(), script(t, header, `
			0 write 0-1 ok "value":1
			1 write 2-3 ok "value":1
			nemesis end 9`))
		if r.Verdict != checkers.Inconclusive {
			t.Errorf("%s: got %+v", header, r)
		}
	}
}

func TestASetIsTheSameInAnyOrderAndIsNoMap(t *testing.T) {
	for read, want := range map[string]checkers.Verdict{"#{2 1}": checkers.Safe, "{1 2}": checkers.Violated} {
		h, err := history.Parse(t.Context(), strings.NewReader(`{:process 0 :type :invoke :f :write :value #{1 2}} {:process 0 :type :ok :f :write :value #{1 2}}
			{:process 0 :type :invoke :f :read} {:process 0 :type :ok :f :read :value `+read+`}`))
		if err != nil {
			t.Fatal(err)
		}
		if r := checkers.Check(t.Context(), h); r.Verdict != want {
			t.Errorf("%s: got %+v", read, r)
		}
	}
}
