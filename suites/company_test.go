//go:build chaos

package suites_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chaoslock/chaoslock/harness"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/scenario"
	"github.com/chaoslock/chaoslock/internal/testpool"
	"github.com/chaoslock/chaoslock/suites"
	"github.com/chaoslock/chaoslock/suites/locks/redislock"
)

func TestTheLastAttemptWaitsForItsNeighbours(t *testing.T) {
	pool, _ := testpool.Quickest(t, "redis")
	var attempts, attemptsBeside atomic.Int32
	begun, third := make(chan struct{}), make(chan struct{})
	stalled := plant("stalled", func(ctx context.Context, l planted, key string) (lock.Grant, error) {
		if <-begun; l.Config.Client == 0 {
			l.ClientPause(ctx, l.Lease/2)
			if attempts.Add(1) == 3 {
				close(third)
			}
		}
		return lock.Grant{}, l.set(ctx, key, l.Lease)
	})
	linger := sync.OnceFunc(func() {
		close(begun)
		<-third
		time.Sleep(time.Second) // the span in which no fourth may begin
		attemptsBeside.Store(attempts.Load())
	})
	neighbour := lock.Kind{Name: "neighbour", Open: func(ctx context.Context, c lock.Config) (lock.Lock, error) {
		linger()
		return redislock.OpenSetNX(ctx, c)
	}}

	runner := &harness.Runner{Locks: []lock.Kind{stalled, neighbour}, Pool: pool, Out: t.ArtifactDir()}
	var both []scenario.Scenario
	for _, kind := range runner.Locks {
		s, err := suites.Load("lease-expiry", calm, "lock={lease: 500ms, kind: "+kind.Name+"}", "time_scale=1", "workload.steps=[acquire, release]")
		if err != nil {
			t.Fatal(err)
		}
		both = append(both, s)
	}
	for _, err := range runner.RunAll(t.Context(), both, 1, 2) {
		if err != nil {
			t.Fatal(err)
		}
	}
	if attempts.Load() != 4 || attemptsBeside.Load() != 3 {
		t.Errorf("%d attempts, %d of them beside the other trial; want 4 and 3", attempts.Load(), attemptsBeside.Load())
	}
}
