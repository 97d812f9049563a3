//go:build chaos

package suites_test

import (
	"context"
	"fmt"
	"os"

	"github.com/chaoslock/chaoslock/harness"
	"github.com/chaoslock/chaoslock/harness/cluster"
	"github.com/chaoslock/chaoslock/suites"
	"github.com/chaoslock/chaoslock/suites/locks"
)

func Example() {
	out, err := os.MkdirTemp("", "runs")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(out)
	pool, err := cluster.NewPool(cluster.Options{})
	if err != nil {
		panic(err)
	}
	defer pool.Close()

	incident, err := suites.Load("lease-expiry")
	if err != nil {
		panic(err)
	}
	runner := harness.Runner{Locks: locks.All(), Pool: pool, Out: out}
	result, err := runner.Run(context.Background(), incident)
	fmt.Println(result.Verdict, result.AsExpected, err)
	// Output: violated true <nil>
}
