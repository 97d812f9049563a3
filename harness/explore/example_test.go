package explore_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/chaoslock/chaoslock/harness/cluster"
	"github.com/chaoslock/chaoslock/harness/explore"
	"github.com/chaoslock/chaoslock/harness/lock"
)

// doorless lets everyone in.
type doorless struct{}

func (doorless) Acquire(context.Context, lock.Request) (lock.Grant, error) { return lock.Grant{}, nil }
func (doorless) Release(context.Context, string) error                     { return nil }

func Example() {
	must := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	out, err := os.MkdirTemp("", "runs")
	must(err)
	defer os.RemoveAll(out)
	pool, err := cluster.NewPool(cluster.Options{})
	must(err)
	defer pool.Close()

	kind := lock.Kind{Name: "doorless", Open: func(context.Context, lock.Config) (lock.Lock, error) { return doorless{}, nil }}
	plan, err := explore.NewPlan(context.Background(), explore.Options{Lock: kind, Topology: "none", Pool: pool, Out: out})
	must(err)
	v, err := plan.Run(context.Background(), []string{"contend/no-fault"})
	must(err)
	fmt.Println(v.Probes[0].Outcome, v.Probes[0].Kind)
	// Output: defect broken-promise
}
