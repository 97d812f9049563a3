package main

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chaoslock/chaoslock/harness/cluster"
)

// serverFlags are shared by the commands that need servers.
type serverFlags struct {
	runtime string
	images  map[string]string
}

func (f *serverFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.runtime, "runtime", "", "docker or process (default: docker if it is usable)")
	cmd.Flags().StringToStringVar(&f.images, "image", nil, "use another image, given as `SERVER=REF`, such as redis=redis:6.2")
}

func (f *serverFlags) chosen() cluster.Runtime { return cluster.Runtime(strings.ToLower(f.runtime)) }

// withPool calls use with a pool, which it then closes. If that fails, so does a command that would have passed.
func (f *serverFlags) withPool(cmd *cobra.Command, use func(*cluster.Pool) error) (err error) {
	pool, err := cluster.NewPool(cluster.Options{Runtime: f.chosen(), Images: f.images, Logger: progress(cmd)})
	if err != nil {
		return err
	}
	defer func() {
		if closeErr := pool.Close(); closeErr != nil {
			progress(cmd).Error(closeErr.Error())
			err = cmp.Or(err, error(exit{status: statusNoVerdict}))
		}
	}()
	return use(pool)
}

func addOut(cmd *cobra.Command, out *string) {
	cmd.Flags().StringVar(out, "out", "chaoslock-runs", "save each run in a folder under `DIR`")
	require(cmd, func() error {
		if *out == "" {
			return errors.New("--out is empty; name a folder")
		}
		return nil
	})
}

// require puts a check ahead of the command's RunE. Its error then reaches --junit, as that of a PreRunE would not.
func require(cmd *cobra.Command, check func() error) {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := check(); err != nil {
			return err
		}
		return run(cmd, args)
	}
}
