//go:build chaos

package suites_test

import (
	"strings"
	"testing"

	"github.com/redis/go-redis/v9/logging"
	"go.uber.org/goleak"

	"github.com/chaoslock/chaoslock/harness"
	"github.com/chaoslock/chaoslock/harness/cluster"
	"github.com/chaoslock/chaoslock/harness/report"
	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/internal/testpool"
	"github.com/chaoslock/chaoslock/suites"
	"github.com/chaoslock/chaoslock/suites/locks"
)

func TestMain(m *testing.M) {
	logging.Disable()
	goleak.VerifyTestMain(m)
}

func describe(r result.Result) string {
	var text strings.Builder
	_ = report.Run(&text, r)
	return text.String()
}

// The scenarios share a pool, so most meet servers that an earlier one has used.
func TestCatalogue(t *testing.T) {
	testpool.Each(t, nil, func(t *testing.T, runtime cluster.Runtime, pool *cluster.Pool) {
		for _, name := range suites.Names() {
			t.Run(name, func(t *testing.T) {
				s, err := suites.Load(name)
				if err != nil {
					t.Fatal(err)
				}
				testpool.New(t, runtime, s.Topology)
				runner := harness.Runner{Locks: locks.All(), Pool: pool, Out: t.ArtifactDir()}
				if r, err := runner.Run(t.Context(), s); err != nil || !r.AsExpected || r.Runtime != string(runtime) {
					t.Errorf("%v\n%s", err, describe(r))
				}
			})
		}
	})
}
