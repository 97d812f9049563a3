package harness

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"time"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/checkers/history"
	"github.com/chaoslock/chaoslock/harness/cluster"
	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/harness/scenario"
	"github.com/chaoslock/chaoslock/internal/budget"
)

// attempt runs one trial on a cluster from the pool, and leaves its history and logs in the folder.
// If the host did not keep up, it says how.
func (u *run) attempt(ctx context.Context) (stall string, err error) {
	get, prefix := u.Pool.Get, ""
	if u.Share && u.shareable || len(u.topology.Nodes()) == 0 {
		get, prefix = u.Pool.Share, strings.ToLower(rand.Text()[:8])+"-"
	}
	u.log().Debug(u.Name + ": getting its servers")
	servers, err := get(ctx, u.topology)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, u.giveBack(ctx, servers, err)) }()
	err = servers.Watch(ctx, func(ctx context.Context) error {
		return u.withDatabase(ctx, func(ctx context.Context, db *database) (err error) {
			stall, err = u.attemptOn(ctx, servers, db, prefix)
			return err
		})
	})
	return stall, err
}

// giveBack keeps the servers warm, unless the trial failed.
func (u *run) giveBack(ctx context.Context, servers *cluster.Cluster, failure error) error {
	if failure != nil {
		return u.Pool.Discard(ctx, servers)
	}
	u.Pool.Put(servers)
	return nil
}

func (u *run) attemptOn(ctx context.Context, servers *cluster.Cluster, db *database, prefix string) (stall string, err error) {
	unscaled := servers.Cost(u.Faults)
	if u.attempts == 0 {
		if u.result.Runtime = string(servers.Runtime); db != nil {
			u.result.Runtime = string(db.servers.Runtime)
		}
		err = u.begin(unscaled)
	} else {
		err = u.folder.SetAside(u.attempts)
	}
	if u.attempts++; err != nil {
		return "", err
	}

	// A server that counts leases in whole seconds must be given one.
	if unit := u.topology.LeaseUnit(); unit > time.Millisecond {
		lease := time.Duration(float64(u.Lock.Lease)/u.result.TimeScale) + unit - time.Millisecond
		u.result.TimeScale = max(float64(u.Lock.Lease)/float64(lease.Truncate(unit)), 1)
	}
	t := &trial{
		Scenario: u.Scaled(u.result.TimeScale), story: u.Scenario, kind: u.kind, scale: u.result.TimeScale,
		unscaled: unscaled, servers: servers, database: db, prefix: prefix, pulse: &u.pulse,
	}
	u.log().Debug(fmt.Sprintf("%s: running at time scale %.4g", u.Name, t.scale))
	stall, err = t.run(ctx, u.folder.Path(result.HistoryFile))
	u.result.TimeScale, u.result.Work = t.scale, t.outcome.Work
	u.seen = Observation{Abilities: t.can, Outcome: t.outcome, Summary: t.faults, Void: stall != "", Messages: t.trace.list(t.start)}
	u.seen.Truncated = len(u.seen.Messages) == result.MaxMessages
	if t.Lock.Lease > u.Lock.Lease {
		u.note(fmt.Sprintf("the lock used a lease of %v, which is longer than the scenario's", t.Lock.Lease))
	}

	logs, logErr := servers.Logs(context.WithoutCancel(ctx))
	files := t.driverLogs()
	if maps.Copy(files, logs); db != nil {
		logs, err := db.servers.Logs(context.WithoutCancel(ctx))
		files[scenario.Database], logErr = logs[databaseTopology.Nodes()[0]], errors.Join(logErr, err)
	}
	logErr = errors.Join(logErr, u.folder.SaveMessages(saved(u.seen.Messages)))
	for name, log := range files {
		logErr = errors.Join(logErr, u.folder.Write(name+".log", log))
	}
	if err == nil {
		err = logErr
	}
	return stall, err
}

// begin picks the time scale, which depends on the runtime, and makes the folder.
func (u *run) begin(unscaled time.Duration) error {
	u.result.TimeScale = u.MaxScale(max(u.topology.MinLease, u.kind.MinLease), unscaled)
	if most := u.TimeScale; most > u.result.TimeScale {
		u.note(fmt.Sprintf("time scale %v could change the outcome, so %v was used", most, u.result.TimeScale))
	} else if most > 0 {
		u.result.TimeScale = max(most, 1)
	}
	resolved, err := u.YAML()
	if err != nil {
		return err
	}
	if u.folder, err = result.NewFolder(u.Out, u.Name); err != nil {
		return err
	}
	u.result.Dir = string(u.folder)
	return u.folder.Write(result.ScenarioFile, resolved)
}

// check reads the history back from disk, so that the checkers see what was saved and nothing else.
func (u *run) check(ctx context.Context) (checkers.Report, error) {
	file, err := os.Open(u.folder.Path(result.HistoryFile))
	if err != nil {
		return checkers.Report{}, err
	}
	defer file.Close()
	ctx, cancel := budget.Limit(ctx, budget.DefaultTimeout, budget.DefaultMiB)
	defer cancel()
	h, err := history.Parse(ctx, file)
	if err != nil {
		return checkers.Report{}, fmt.Errorf("%s: %w", file.Name(), err)
	}
	if u.Tied() && u.kind.Name != noLock.Name && !h.Header.Renews {
		u.note("a hold can last exactly as long as the lease, so chance may decide the verdict")
	}
	u.result.Effects, u.seen.History = h.Notes(history.Effect), h
	return checkers.Check(ctx, h), nil
}
