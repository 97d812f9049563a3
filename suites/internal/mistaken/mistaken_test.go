//go:build chaos

package mistaken_test

import (
	"flag"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9/logging"

	"github.com/chaoslock/chaoslock/harness/cluster"
	"github.com/chaoslock/chaoslock/harness/explore"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/internal/testpool"
	"github.com/chaoslock/chaoslock/suites/internal/mistaken"
	"github.com/chaoslock/chaoslock/suites/internal/testverify"
)

// shortLease makes the probes on ZooKeeper four times quicker than its default.
const shortLease = 500 * time.Millisecond

var whole = flag.Bool("whole", false, "put each mistaken lock through every probe, and not only the one that should catch it")

var designs = []struct {
	name, topology string
	open           func(mistake string) lock.Opener
	// mistakes gives, for each, a probe that must catch it and the kind of defect.
	mistakes map[string]string
}{
	{"redis", "redis", mistaken.Redis, map[string]string{
		"bare-del":                  "release/after-idling foreign-release",
		"get-then-del":              "release/del-request/held-long foreign-release",
		"one-value-for-all":         "release/after-a-pause foreign-release",
		"cleans-up-for-others":      "contend/no-fault foreign-release",
		"get-then-set":              "acquire/exists-reply/held broken-promise",
		"no-expiry":                 "acquire/set*-reply/killed stuck",
		"lease-in-seconds":          "acquire/set-reply/killed stuck",
		"half-a-lease":              "release/after-idling broken-promise",
		"setnx-then-expire":         "acquire/set*-reply/killed stuck",
		"validity-from-reply":       "acquire/eval-reply/held broken-promise",
		"extends-for-anyone":        "extend/after-idling broken-promise",
		"extend-does-nothing":       "feature/extend broken-promise",
		"extend-takes-anew":         "extend/after-a-rival-has-been broken-promise",
		"error-is-success":          "contend/refusing broken-promise",
		"timeout-is-success":        "contend/silent broken-promise",
		"second-timeout-is-success": "acquire/eval-request/lost broken-promise",
		"del-after-a-timeout":       "release/eval-request/lost foreign-release",
		"one-value-for-each-client": "release/eval-request/held-over broken-promise",
		"token-first":               "acquire/incr-reply/overtaken token-order",
		"counter-expires":           "feature/tokens/after-a-lull token-order",
		"racy-takeover":             "takeover/del-request/held broken-promise",
		"error-is-refusal":          "acquire/eval-reply/cut false-refusal",
		"jams-after-an-error":       "acquire/resetting stuck",
		"counts-its-own-tokens":     "feature/tokens token-order",
		"claims-fairness":           "feature/fair unfair",
		"claims-reentry":            "feature/reentrant feature",
	}},
	{"watchdog", "redis", mistaken.Watchdog, map[string]string{
		"keeps-a-loss-to-itself": "feature/lost broken-promise",
		"renews-too-seldom":      "feature/renews feature",
		"renewal-overwrites":     "release/after-a-pause foreign-release",
		"renews-after-release":   "acquire/then-dies stuck",
		"watchdog-dies-for-good": "hold/resetting feature",
	}},
	{"redlock", "redis-quorum", mistaken.Redlock, map[string]string{
		"half-is-a-quorum":             "acquire/refusing@redis-3+redis-4 broken-promise",
		"errors-are-votes":             "contend/refusing@majority broken-promise",
		"majority-of-those-who-answer": "acquire/refusing@majority broken-promise",
		"waits-for-every-node":         "acquire/silent@redis-0+redis-1 stuck",
		"validity-from-reply":          "acquire/eval-reply@redis-2/held broken-promise",
		"bare-del":                     "contend/no-fault broken-promise",
	}},
	{"zookeeper", "zookeeper", mistaken.ZooKeeper, map[string]string{
		"wakes-and-takes":             "waiter/times-out broken-promise",
		"timeout-leaves-its-node":     "contend/no-fault stuck",
		"persistent-node":             "acquire/then-dies stuck",
		"watches-a-node-that-is-gone": "wait/exists-request/held stuck",
		"no-node-is-first":            "waiter/cut-off broken-promise",
		"sorts-by-name":               "contend/no-fault broken-promise",
		"deletes-whoever-is-first":    "release/after-a-pause foreign-release",
	}},
}

func verify(t *testing.T, pool *cluster.Pool, topology string, open lock.Opener, lease time.Duration, pattern string) result.Verification {
	return testverify.Run(t, explore.Options{Lock: lock.Kind{Name: "mistaken", Open: open}, Topology: topology, Lease: lease, Pool: pool}, pattern)
}

func TestMain(m *testing.M) {
	logging.Disable()
	m.Run()
}

func TestASoundLockHasNoDefect(t *testing.T) {
	pool, _ := testpool.Quickest(t, "redis", "zookeeper")
	for _, d := range slices.Backward(designs) { // the longest first
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			if v := verify(t, pool, d.topology, d.open(""), 0, "*"); v.Fails() || !v.Settled() || v.Count(result.Pass) < 60 {
				t.Fail()
			}
		})
	}
}

func TestEachMistakeIsADefect(t *testing.T) {
	pool, _ := testpool.Quickest(t, "redis", "zookeeper")
	for _, d := range designs {
		var subtests sync.WaitGroup
		for mistake, want := range d.mistakes {
			// One probe mostly waits, so these run many more at once than t.Parallel allows.
			subtests.Go(func() {
				t.Run(d.name+"/"+mistake, func(t *testing.T) {
					pattern, kind, _ := strings.Cut(want, " ")
					if *whole {
						pattern = "*"
					}
					v := verify(t, pool, d.topology, d.open(mistake), shortLease, pattern)
					if !slices.ContainsFunc(v.Probes, func(p result.Probe) bool { return p.Fails() && p.Kind == kind }) {
						t.Errorf("want a defect in %s", want)
					}
				})
			})
			if *whole {
				subtests.Wait()
			}
		}
		subtests.Wait()
	}
}
