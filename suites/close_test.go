//go:build chaos

package suites_test

import (
	"context"
	"io"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/chaoslock/chaoslock/harness/cluster"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/internal/testpool"
	"github.com/chaoslock/chaoslock/suites/locks/zklock"
)

// A killed client closes its lock while requests that it has given up on are still being sent.
func TestClosingAZooKeeperLockMidRequestLeaksNothing(t *testing.T) {
	pool, _ := testpool.Quickest(t, "zookeeper")
	topology, _ := cluster.FindTopology("zookeeper")
	servers, err := pool.Get(t.Context(), topology)
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Put(servers)
	before := goleak.IgnoreCurrent()
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for range 30 {
		client, err := servers.Connect("client-0", nil)
		if err != nil {
			t.Fatal(err)
		}
		l, err := zklock.OpenSequential(t.Context(), lock.Config{Endpoints: client.Endpoints, Lease: time.Second, Timeout: time.Second})
		if err != nil {
			t.Fatal(err)
		}
		servers.Disconnect()
		for range 8 {
			_, _ = l.Acquire(ended, lock.Request{Key: "k"})
		}
		_ = l.(io.Closer).Close()
	}
	goleak.VerifyNone(t, before)
}
