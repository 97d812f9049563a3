//go:build chaos

package mistaken_test

import (
	"context"
	"flag"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9/logging"
	"go.uber.org/goleak"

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

var whole = flag.Bool("whole", false, "put each mistaken lock through every probe, and not only the one that should catch it; and shrink what is slow to")

func verify(t *testing.T, pool *cluster.Pool, topology string, open lock.Opener, lease time.Duration, pattern string) result.Verification {
	return testverify.Run(t, explore.Options{Lock: lock.Kind{Name: "mistaken", Open: open}, Topology: topology, Lease: lease, Pool: pool}, pattern)
}

func TestMain(m *testing.M) {
	logging.Disable()
	goleak.VerifyTestMain(m)
}

func TestASoundLockHasNoDefect(t *testing.T) {
	pool, _ := testpool.Quickest(t, "redis", "zookeeper")
	for _, d := range slices.Backward(mistaken.Designs()) { // the longest first
		t.Run(d.Name, func(t *testing.T) {
			t.Parallel()
			if v := verify(t, pool, d.Topology, d.Open(""), 0, "*"); v.Fails() || !v.Settled() || v.Count(result.Pass) < 60 {
				t.Fail()
			}
		})
	}
}

func TestEachMistakeIsADefect(t *testing.T) {
	pool, _ := testpool.Quickest(t, "redis", "zookeeper")
	for _, d := range mistaken.Designs() {
		var subtests sync.WaitGroup
		for mistake, want := range d.Mistakes {
			// One probe mostly waits, so these run many more at once than t.Parallel allows.
			subtests.Go(func() {
				t.Run(d.Name+"/"+mistake, func(t *testing.T) {
					pattern, kind, _ := strings.Cut(want, " ")
					if *whole {
						pattern = "*"
					}
					v := verify(t, pool, d.Topology, d.Open(mistake), shortLease, pattern)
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

// aloof grants whatever is asked, and never tells its server.
type aloof struct{}

func (aloof) Acquire(context.Context, lock.Request) (lock.Grant, error) { return lock.Grant{}, nil }
func (aloof) Release(context.Context, string) error                     { return nil }

func TestALockWithNoMessagesGetsNoVerdictOnThem(t *testing.T) {
	pool, _ := testpool.Quickest(t, "redis")
	v := verify(t, pool, "redis", func(context.Context, lock.Config) (lock.Lock, error) { return aloof{}, nil }, 0, "acquire/messages")
	if v.Settled() || !strings.Contains(v.Probes[0].What, "without a message") {
		t.Error("want an inconclusive probe that says why")
	}
}
