// Package testpool gives this project's own tests real servers.
package testpool

import (
	"os"
	"testing"

	"github.com/chaoslock/chaoslock/harness/cluster"
)

// New returns a pool that is closed with the test. If a topology cannot run, it skips the test, but only
// outside CI and only if the other runtime can run it: a run that tested nothing must not pass.
func New(t *testing.T, r cluster.Runtime, topologies ...string) *cluster.Pool {
	t.Helper()
	pool, err := cluster.NewPool(cluster.Options{Runtime: r})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := pool.Close(); err != nil {
			t.Error(err)
		}
	})
	for _, name := range topologies {
		topology, err := cluster.FindTopology(name)
		if err != nil {
			t.Fatal(err)
		}
		problems := map[cluster.Runtime]error{}
		for _, r := range cluster.Runtimes() {
			if err := pool.Check(t.Context(), r, topology, true); err != nil {
				problems[r] = err
			}
		}
		switch err := problems[r]; {
		case len(problems) == len(cluster.Runtimes()), err != nil && os.Getenv("CI") != "":
			t.Fatalf("cannot run %s; `make setup` gets the servers: %v", name, problems)
		case err != nil:
			t.Skip(err)
		}
	}
	return pool
}

// Each runs f as a subtest for each runtime.
func Each(t *testing.T, topologies []string, f func(*testing.T, cluster.Runtime, *cluster.Pool)) {
	t.Helper()
	for _, r := range cluster.Runtimes() {
		t.Run(string(r), func(t *testing.T) { f(t, r, New(t, r, topologies...)) })
	}
}

// Quickest returns a pool for tests in which the runtime does not matter.
func Quickest(t *testing.T, topologies ...string) (*cluster.Pool, cluster.Runtime) {
	t.Helper()
	r := cluster.Process
	probe := New(t, cluster.Auto)
	for _, name := range topologies {
		if topology, err := cluster.FindTopology(name); err != nil || probe.Check(t.Context(), r, topology, false) != nil {
			r = cluster.Docker
		}
	}
	return New(t, r, topologies...), r
}
