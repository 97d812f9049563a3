package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chaoslock/chaoslock/harness"
	"github.com/chaoslock/chaoslock/harness/cluster"
	"github.com/chaoslock/chaoslock/harness/explore"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/suites/locks"
)

// trialFlags are shared by the commands that run many trials of one lock.
type trialFlags struct {
	serverFlags
	options explore.Options
	json    bool
}

func (f *trialFlags) add(cmd *cobra.Command, printed string) {
	f.serverFlags.add(cmd)
	addOut(cmd, &f.options.Out)
	cmd.Flags().IntVar(&f.options.Parallel, "parallel", 0, "run `N` trials at once (default: 16 for each core, up to 64)")
	cmd.Flags().BoolVar(&f.json, "json", false, "print "+printed)
	require(cmd, func() error {
		if cmd.Flags().Changed("parallel") && f.options.Parallel < 1 {
			return fmt.Errorf("--parallel is %d, and must be at least 1", f.options.Parallel)
		}
		return nil
	})
}

// lockFlags choose the lock that verify or explore is for.
type lockFlags struct {
	trialFlags
	lock  string
	junit junitFlag
}

func (f *lockFlags) add(cmd *cobra.Command, accept string) {
	f.trialFlags.add(cmd, "one JSON object")
	flags, o := cmd.Flags(), &f.options
	flags.StringVar(&o.Topology, "topology", "", strings.Join(cluster.TopologyNames(), ", "))
	flags.IntVar(&o.Nodes, "nodes", 0, "the size of redis-quorum: 3 or 5 (default 5)")
	flags.StringVar(&f.lock, "lock", "", "a built-in lock, in place of a driver")
	flags.DurationVar(&o.Lease, "lease", 0, "the lease to ask for (default 500ms; for ZooKeeper and etcd, 2s)")
	flags.StringSliceVar(&o.Accept, "accept", nil, accept)
	f.junit.wrap(cmd)
}

var errOneLock = errors.New("give either a driver's command after --, or a built-in lock with --lock")

func (f *lockFlags) chosenLock(driver *lock.Kind) (lock.Kind, error) {
	switch {
	case (driver == nil) == (f.lock == ""):
		return lock.Kind{}, errOneLock
	case driver != nil:
		return *driver, nil
	}
	return harness.FindLock(locks.All(), strings.ToLower(f.lock))
}

// loadRun reads the one folder in args, and finds its lock. A driver's command is never taken from the folder.
func (f *trialFlags) loadRun(cmd *cobra.Command, args []string) (explore.Saved, error) {
	args, driver, err := splitDriver(cmd, args)
	if err != nil {
		return explore.Saved{}, err
	} else if len(args) != 1 {
		return explore.Saved{}, errors.New("name one run's folder; a driver's command goes after --")
	}
	kinds, sets := locksFor(driver, nil)
	saved, err := explore.Load(args[0], sets...)
	if err == nil {
		f.options.Lock, err = lockOf(saved.Scenario, kinds)
	}
	return saved, err
}
