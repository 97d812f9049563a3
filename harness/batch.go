package harness

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/chaoslock/chaoslock/harness/cluster"
	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/harness/scenario"
)

// job is one trial of a batch. It has ended when done closes.
type job struct {
	*plan
	result *result.Result
	err    error
	done   chan struct{}
}

// RunAll runs each scenario repeat times, up to parallel at once, and yields what Run returns for each in that order.
// When the loop ends early, so do the trials.
func (r *Runner) RunAll(ctx context.Context, scenarios []scenario.Scenario, repeat, parallel int) iter.Seq2[result.Result, error] {
	return func(yield func(result.Result, error) bool) {
		jobs := r.jobs(scenarios, repeat)
		if parallel > 1 {
			r.warm(ctx, jobs)
		}
		lanes := lanes(jobs, parallel)
		var running sync.WaitGroup
		defer running.Wait()
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		for range min(parallel, len(lanes)) {
			running.Go(func() {
				for lane := range lanes {
					for _, j := range lane {
						if j.err = cmp.Or(j.err, context.Cause(ctx)); j.err == nil {
							*j.result, j.err = r.runPlan(ctx, *j.plan)
						}
						close(j.done)
					}
				}
			})
		}
		for _, j := range jobs {
			if <-j.done; !yield(*j.result, j.err) {
				return
			}
			j.result = nil
		}
	}
}

// jobs gives those of a scenario that is not valid its error.
func (r *Runner) jobs(scenarios []scenario.Scenario, repeat int) (jobs []*job) {
	for _, s := range scenarios {
		p, err := r.plan(s)
		for range repeat {
			jobs = append(jobs, &job{plan: &p, result: &result.Result{}, err: err, done: make(chan struct{})})
		}
	}
	return jobs
}

// warm starts the servers that the jobs will need, if those are several sets. One that started later would stall
// the trials beside it, and they would be repeated slower. A job whose servers cannot start gets that error.
func (r *Runner) warm(ctx context.Context, jobs []*job) {
	type need struct {
		topology *cluster.Topology
		shared   bool
	}
	needs := map[need][]*job{}
	for _, j := range jobs {
		if j.err != nil {
			continue
		}
		own, data := need{j.topology, j.shareable}, need{databaseTopology, true}
		if needs[own] = append(needs[own], j); j.Workload.Resource == scenario.MySQL {
			needs[data] = append(needs[data], j)
		}
	}
	if len(needs) < 2 {
		return
	}
	r.log().Debug("starting the servers")
	var starting sync.WaitGroup
	var mu sync.Mutex
	var started []*cluster.Cluster
	for n, needy := range needs {
		starting.Go(func() {
			servers, err := r.Pool.Get(ctx, n.topology)
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				started = append(started, servers)
			}
			for _, j := range needy {
				j.err = cmp.Or(j.err, err)
			}
		})
	}
	starting.Wait()
	for _, servers := range started {
		r.Pool.Put(servers)
	}
}

// lanes groups the jobs that are to run one after another. Those that need a topology's servers to themselves
// take turns on one warm cluster, which is far quicker than starting one for each. They go first, being the longest.
func lanes(jobs []*job, parallel int) chan []*job {
	var own, sharing [][]*job
	laneOf := map[*cluster.Topology]int{}
	for _, j := range jobs {
		if j.err != nil || parallel == 1 || j.shareable {
			sharing = append(sharing, []*job{j})
		} else if lane, ok := laneOf[j.topology]; ok {
			own[lane] = append(own[lane], j)
		} else {
			laneOf[j.topology], own = len(own), append(own, []*job{j})
		}
	}
	lanes := make(chan []*job, len(own)+len(sharing))
	for _, lane := range slices.Concat(own, sharing) {
		lanes <- lane
	}
	close(lanes)
	return lanes
}
