package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/checkers/history"
	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/harness/cluster"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/scenario"
	"github.com/chaoslock/chaoslock/harness/workload"
)

const (
	openTimeout = 30 * time.Second
	openAtOnce  = 16
)

// trial is one pass through a scaled scenario. It is the faults.System that the nemesis acts on.
type trial struct {
	scenario.Scenario
	kind  lock.Kind
	scale float64
	// unscaled is how long applying the faults is expected to take.
	unscaled time.Duration

	servers    *cluster.Cluster
	downstream *workload.Downstream
	clients    []*workload.Client
	routes     []*cluster.Client
	board      faults.Board
}

func (t *trial) run(ctx context.Context, historyPath string) (stall string, err error) {
	if t.downstream, err = workload.StartDownstream(ctx); err != nil {
		return "", err
	}
	defer t.downstream.Close()
	var recorder *history.Recorder
	if err = t.openClients(ctx); err == nil {
		recorder, err = history.Create(historyPath, t.header())
	}
	if err != nil {
		for _, c := range t.clients {
			c.Close()
		}
		return "", err
	}

	work := workload.New(t.Scenario, t.clients, t.downstream, &t.board, recorder)
	nemesis := faults.Arm(ctx, t.Faults, t, &t.board, recorder)
	longestStall := watchHost()
	err = work.Run(ctx, t.patience())
	if errors.Is(err, workload.ErrNoToken) {
		err = t.ErrorAt("workload.fencing", fmt.Errorf("%w, and %s gives none", workload.ErrNoToken, t.kind.Name))
	}
	stall = t.judgeTiming(longestStall(), nemesis.Finish())

	if err = cmp.Or(context.Cause(ctx), err); err == nil {
		err = t.servers.Healthy(ctx)
	}
	if err != nil {
		recorder.Nemesis(history.Nemesis{F: history.Void, Value: err.Error()})
	} else if stall != "" {
		recorder.Nemesis(history.Nemesis{F: history.Void, Value: stall})
	}
	recorder.Nemesis(history.Nemesis{F: history.End, Value: "the run is over"})
	return stall, errors.Join(err, recorder.Close())
}

func (t *trial) openClients(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	t.routes = make([]*cluster.Client, t.Workload.Clients)
	for id := range t.Workload.Clients {
		t.clients = append(t.clients, workload.NewClient(id))
	}
	var opening errgroup.Group
	opening.SetLimit(openAtOnce)
	for id := range t.clients {
		var err error
		if t.routes[id], err = t.servers.Connect(fmt.Sprint("client-", id), t.tap(id)); err != nil {
			return cmp.Or(opening.Wait(), err)
		}
		opening.Go(func() error { return t.open(ctx, id) })
	}
	return opening.Wait()
}

func (t *trial) open(ctx context.Context, id int) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("opening %s for client %d panicked: %v", t.kind.Name, id, p)
		}
	}()
	route := t.routes[id]
	l, err := t.kind.Open(ctx, lock.Config{
		Client: id, Topology: t.Topology, Lease: t.Lock.Lease, Timeout: t.Lock.ReplyTimeout(),
		Endpoints: route.Endpoints, MasterName: route.MasterName(), DSN: route.DSN(),
	})
	if err != nil {
		return fmt.Errorf("opening %s for client %d: %w", t.kind.Name, id, err)
	}
	t.clients[id].Lock, t.clients[id].Links = l, route.Links
	extends := slices.ContainsFunc(t.Workload.StepsFor(id), func(s scenario.Step) bool { return s.Do == scenario.Extend })
	if _, can := l.(lock.Extender); extends && !can {
		return t.ErrorAt("lock.kind", fmt.Errorf("client %d has an extend step, and %s cannot extend", id, t.kind.Name))
	}
	return nil
}

func (t *trial) header() history.Header {
	_, reportsLoss := t.clients[0].Lock.(lock.LossReporter)
	return history.Header{
		Model: "lease", Lease: t.Lock.Lease, Renews: lock.FeaturesOf(t.clients[0].Lock).Renews, ReportsLoss: reportsLoss,
		Stock: &t.Workload.Stock, TimeScale: t.scale, Run: true,
	}
}

// patience is how long no step may finish before the run is ended: past all that the scenario scripts,
// and then long enough to show that the lock is stuck.
func (t *trial) patience() time.Duration {
	var scripted time.Duration
	for id := range t.clients {
		for _, step := range t.Workload.StepsFor(id) {
			scripted = max(scripted, t.Workload.Takes(step))
		}
	}
	for _, f := range t.Faults {
		const roundTrips = 8 // one step can meet a delay several times, and in both directions
		if scripted += f.For; f.Do == "delay" {
			scripted += roundTrips * (f.By + f.Jitter)
		} else if f.Rate > 0 {
			scripted += roundTrips * 256 * time.Second / time.Duration(f.Rate)
		}
	}
	return scripted + t.unscaled + t.Lock.ReplyTimeout() + checkers.StuckAfter(t.Lock.Lease)
}
