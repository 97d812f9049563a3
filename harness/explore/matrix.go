package explore

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/chaoslock/chaoslock/harness"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/harness/scenario"
)

// classes are the columns of the matrix, each a set of probes.
var classes = []struct {
	name   string
	probes []string
}{
	{"contention", []string{"contention", "*/no-fault", "waiter/times-out", "waiter/cancelled"}},
	{"holder stalls", []string{"*/after-*"}},
	{"client dies", []string{"*/then-dies", "*/*/killed", "waiter/dies"}},
	{"late message", []string{"*/*/held*"}},
	{"lost message", []string{"*/*/lost", "*/*/cut"}},
	{"outage", []string{"*/refusing*", "*/resetting*", "*/silent*", "*/out-of-memory*", "*/read-only*"}},
	{"restart", []string{"*/restart"}},
	{"data loss", []string{"*/restart-empty"}},
	{"failover", []string{"*/failover", "*/switchover", "*/leader-*"}},
}

// The speed of a lock is that of several clients, each on a key of its own.
const (
	speedClients = 8
	speedRounds  = 500
)

// Row measures o.Lock against each class of fault, on the first of its topologies that has it. o.Topology is not used.
func Row(ctx context.Context, o Options) (result.Row, error) {
	row := result.Row{Lock: o.Lock.Name}
	for _, class := range classes {
		row.Cells = append(row.Cells, result.Cell{Class: class.name, Outcome: result.Skipped})
	}
	for i, topology := range o.Lock.Topologies {
		var wanted []string
		for c, class := range classes {
			if row.Cells[c].Probes == 0 {
				wanted = append(wanted, class.probes...)
			}
		}
		if len(wanted) == 0 {
			break
		}
		o.Topology = topology
		plan, err := NewPlan(ctx, o)
		if err != nil {
			return row, err
		}
		v, err := plan.Run(ctx, slices.DeleteFunc(plan.Names(), func(name string) bool { return !matches(wanted, name) }))
		if err == nil && i == 0 {
			row.Runtime, err = v.Runtime, plan.time(ctx, &row)
		}
		if err != nil {
			return row, err
		}
		for c, class := range classes {
			for _, p := range v.Probes {
				if matches(class.probes, p.Name) {
					row.Cells[c].Add(topology, p)
				}
			}
		}
	}
	return row, nil
}

func (p *Plan) time(ctx context.Context, row *result.Row) error {
	s := p.subject
	s.lease = 30 * time.Second // no stall of the host can then spoil the trial
	c := s.scenario(slices.Repeat([]steps{{{Do: scenario.Acquire}, release()}}, speedClients)...)
	c.Name, c.Workload.StepsOf, c.Workload.Items, c.Workload.Rounds = "speed", nil, speedClients, speedRounds
	r, seen, err := (&harness.Runner{Locks: []lock.Kind{p.options.Lock}, Pool: p.options.Pool, Out: p.runner.Out}).Try(ctx, c, true)
	if err == nil && (seen.Void || len(r.Violations) > 0 || r.Work.Grants != speedClients*speedRounds) { // with no rivals it cannot be safe
		err = fmt.Errorf("%s was %s while it was timed, with %d grants", row.Lock, r.Verdict, r.Work.Grants)
	}
	row.PerSecond, row.Latency = float64(r.Work.Grants)/r.Work.Seconds, r.Work.LockWait
	return explain(r, err)
}
