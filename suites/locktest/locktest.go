// Package locktest verifies a lock from a Go test, on real servers.
//
// Put the test in a file with the build tag chaos, and run it with go test -tags chaos.
package locktest

import (
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chaoslock/chaoslock/harness"
	"github.com/chaoslock/chaoslock/harness/cluster"
	"github.com/chaoslock/chaoslock/harness/driver"
	"github.com/chaoslock/chaoslock/harness/explore"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/harness/scenario"
	"github.com/chaoslock/chaoslock/internal/report"
)

// name is what the saved scenarios call the lock. Those then run as they are with a driver for it.
const name = driver.Name

// Config has the same choices as the flags of chaoslock verify. Its zero value is the defaults.
type Config struct {
	Lease    time.Duration
	Nodes    int
	Parallel int
	// Seed orders the schedules of Explore.
	Seed uint64
	// Accept names the probes whose defects are known.
	Accept []string
	// Servers chooses the runtime and the images.
	Servers cluster.Options
	// Out is where runs are saved. By default it is a temporary folder, which is kept only if the test fails.
	Out string
}

// Run puts the lock through every probe that applies, each as a subtest. A defect fails its subtest, and so does the lack of a verdict.
func Run(t *testing.T, topology string, open lock.Opener) {
	t.Helper()
	Config{}.Run(t, topology, open)
}

// Scenario runs a scenario file with the lock in place of the one that it names, and fails unless the verdict is as the file expects.
// Each of sets is a PATH=VALUE, as for --set.
func Scenario(t *testing.T, file string, open lock.Opener, sets ...string) {
	t.Helper()
	Config{}.Scenario(t, file, open, sets...)
}

// Run is the function Run, with these choices.
func (c Config) Run(t *testing.T, topology string, open lock.Opener) {
	t.Helper()
	plan, err := explore.NewPlan(t.Context(), c.options(t, topology, open))
	if err == nil {
		_, err = plan.Select(c.Accept)
	}
	if err != nil {
		t.Fatal(err)
	}

	// The probes run together, far more at once than t.Parallel allows. So each subtest that -run lets in signs up, and waits.
	var chosen []string
	var v result.Verification
	var subtests sync.WaitGroup
	signed, finished := make(chan bool), make(chan struct{})
	for _, probe := range plan.Names() {
		subtests.Go(func() {
			sign := sync.OnceFunc(func() { signed <- true })
			defer sign()
			t.Run(probe, func(t *testing.T) {
				chosen = append(chosen, probe)
				sign()
				<-finished
				if err != nil {
					t.Skip("the verification ended early")
				}
				c.judge(t, v, probe)
			})
		})
		<-signed
	}
	if v, err = plan.Run(t.Context(), chosen); err != nil {
		t.Error(err)
	}
	close(finished)
	subtests.Wait()
}

func (c Config) judge(t *testing.T, v result.Verification, probe string) {
	p := v.Probes[slices.IndexFunc(v.Probes, func(p result.Probe) bool { return p.Name == probe })]
	if c.Out == "" && !v.Fails() && v.Count(result.Inconclusive) == 0 {
		p.Dir = ""
	}
	switch {
	case p.Fails() || p.Outcome == result.Inconclusive:
		t.Error(report.Probe(p))
	case p.Outcome == result.Skipped:
		t.Skip(p.What)
	case p.Outcome != result.Pass:
		t.Log(report.Probe(p))
	}
}

// Scenario is the function Scenario, with the choices of Servers and Out.
func (c Config) Scenario(t *testing.T, file string, open lock.Opener, sets ...string) {
	t.Helper()
	source, err := os.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	s, err := scenario.Parse(file, source, append([]string{"lock.kind=" + name}, sets...)...)
	if err != nil {
		t.Fatal(err)
	}
	pool, out := c.prepare(t)
	runner := harness.Runner{Locks: []lock.Kind{{Name: name, Open: open}}, Pool: pool, Out: out}
	r, err := runner.Run(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	_ = report.Run(&text, r) // a Builder cannot fail
	if t.Log(text.String()); !r.AsExpected {
		t.Fail()
	}
}

// Explore searches for defects under several faults, for as long as the budget, and shrinks each. A defect fails the test, and so does the lack of a verdict.
func Explore(t *testing.T, topology string, open lock.Opener, budget time.Duration) {
	t.Helper()
	Config{}.Explore(t, topology, open, budget)
}

// Explore is the function Explore, with these choices.
func (c Config) Explore(t *testing.T, topology string, open lock.Opener, budget time.Duration) {
	t.Helper()
	e, err := explore.Search{Options: c.options(t, topology, open), Budget: budget, Seed: c.Seed}.Run(t.Context())
	if err != nil {
		t.Error(err)
	}
	if e.Trials > 0 || err == nil {
		_ = report.Exploration(t.Output(), e) // a test's output cannot fail
	}
	if e.Status() != result.Passed {
		t.Fail()
	}
}

func (c Config) options(t *testing.T, topology string, open lock.Opener) explore.Options {
	t.Helper()
	pool, out := c.prepare(t)
	return explore.Options{
		Lock: lock.Kind{Name: name, Open: open}, Topology: topology, Nodes: c.Nodes, Lease: c.Lease, Parallel: c.Parallel, Accept: c.Accept,
		Pool: pool, Out: out,
	}
}

func (c Config) prepare(t *testing.T) (pool *cluster.Pool, out string) {
	t.Helper()
	t.Log("linked with", linkedClients())
	pool, err := cluster.NewPool(c.Servers)
	if out = c.Out; err == nil && out == "" {
		out, err = os.MkdirTemp("", "chaoslock-runs-") //nolint:usetesting // it must outlive a test that fails
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := pool.Close(); err != nil {
			t.Error(err)
		}
		if c.Out == "" && !t.Failed() {
			_ = os.RemoveAll(out)
		}
	})
	return pool, out
}
