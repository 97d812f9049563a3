// Package explore looks for the faults of a lock that it knows nothing about. It writes scenarios, and has the harness run them.
//
// docs/verify.md describes the probes.
package explore

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/harness"
	"github.com/chaoslock/chaoslock/harness/cluster"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/harness/scenario"
	"github.com/chaoslock/chaoslock/internal/suggest"
)

const (
	defaultLease = 500 * time.Millisecond
	maxLease     = 10 * time.Minute
	// recordings is how often each operation is recorded, to tell the messages that it always sends from the rest.
	recordings = 2
)

// Options say what to verify, and where. Lock, Topology, Pool and Out are required.
type Options struct {
	Lock     lock.Kind
	Topology string
	// Nodes is the size of a topology that has several.
	Nodes int
	// Lease is by default the shortest at which the servers, their clients and a busy host behave as they would with a long one.
	Lease time.Duration
	// Parallel is how many probes run at once. They mostly wait, so the default is many for each core.
	Parallel int
	// Accept names the probes whose defects are known. See Matches.
	Accept []string

	Pool *cluster.Pool
	// Out is the folder under which the verification gets its own.
	Out string
	// Logger receives progress. It may be nil.
	Logger *slog.Logger
}

// Plan is the probes that apply to one lock.
type Plan struct {
	options Options
	subject subject
	probes  []probe
	runner  *harness.Runner
	started time.Time
	runtime string
	// jammed says that the lock got stuck with no fault at all.
	jammed bool
}

// NewPlan opens the lock, learns its features, and records its messages. A fault in the options gives a *scenario.Error.
func NewPlan(ctx context.Context, o Options) (*Plan, error) {
	o.Parallel = cmp.Or(o.Parallel, min(16*runtime.GOMAXPROCS(0), 64))
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	s, err := o.subject()
	if err != nil {
		return nil, err
	}
	folder, err := result.NewFolder(o.Out, "verify-"+o.Lock.Name)
	if err != nil {
		return nil, err
	}
	p := &Plan{options: o, subject: s, started: time.Now(), runner: &harness.Runner{Locks: []lock.Kind{o.Lock}, Pool: o.Pool, Out: string(folder)}}
	if err := p.meet(ctx); err != nil {
		return nil, err
	}
	if err := p.record(ctx); err != nil {
		return nil, err
	}
	p.probes = p.subject.probes()
	return p, nil
}

func (o Options) subject() (subject, error) {
	bad := func(option string, err error) (subject, error) {
		return subject{}, &scenario.Error{Place: option, Err: err}
	}
	t, err := cluster.FindTopology(strings.ToLower(o.Topology))
	if err != nil {
		return bad("topology", err)
	}
	if t, err = t.Sized(o.Nodes); err != nil {
		return bad("nodes", err)
	}
	lease := cmp.Or(o.Lease, max(defaultLease, t.MinLease, t.UsualLease()))
	switch {
	case lease < t.MinLease || lease > maxLease || lease%t.LeaseUnit() != 0:
		return bad("lease", fmt.Errorf("on %s it must be a multiple of %v from %v to %v, and is %v", t.Name, t.LeaseUnit(), t.MinLease, maxLease, lease))
	case o.Parallel < 1:
		return bad("parallel", fmt.Errorf("it must be at least 1, and is %d", o.Parallel))
	}
	if err := harness.RunsOn(o.Lock, t.Name); err != nil {
		return bad("lock", err)
	}
	for _, pattern := range o.Accept {
		if _, err := path.Match(pattern, ""); err != nil {
			return bad("accept", fmt.Errorf("%q: %w", pattern, err))
		}
	}
	return subject{kind: o.Lock.Name, topology: t, lease: lease, sends: map[operation][]faults.Trigger{}}, nil
}

// meet has one client take the lock by itself.
func (p *Plan) meet(ctx context.Context) error {
	s := &p.subject
	c := s.scenario(steps{s.insist(0), release()})
	c.Name = "first-contact"
	r, seen, err := p.runner.Try(ctx, c, false)
	if err == nil && seen.Failed != nil {
		err = fmt.Errorf("the lock cannot be had even by one client, with no fault: %s", r.Reasons[0])
	}
	p.runtime = r.Runtime
	s.Observation, s.lease = seen, cmp.Or(seen.Lease, s.lease)
	return explain(r, err)
}

func (p *Plan) record(ctx context.Context) error {
	s := p.subject
	if s.serverless() {
		return nil
	}
	ops := s.allOperations()
	messages, stuck := make([][]harness.Message, recordings*len(ops)), make([]bool, recordings*len(ops))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(p.options.Parallel)
	for i := range messages {
		group.Go(func() error {
			op, brisk := ops[i/recordings], s
			brisk.recording = true
			c := brisk.perform(play{op: op})
			c.Name = "recording-" + string(op)
			r, seen, err := p.runner.Try(ctx, c, false)
			messages[i], stuck[i] = seen.Messages, r.Has(checkers.Stuck)
			return explain(r, err)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, op := range ops {
		s.learn(op, messages[i*recordings:][:recordings])
	}
	p.jammed = slices.Contains(stuck, true)
	return nil
}

// explain adds to an error where its trial is saved.
func explain(r result.Result, err error) error {
	if err == nil || r.Dir == "" {
		return err
	}
	return fmt.Errorf("%w\nthis was in %s, which is saved in %s", err, r.Scenario, r.Dir)
}

// Names lists the probes.
func (p *Plan) Names() []string {
	names := make([]string, len(p.probes))
	for i, probe := range p.probes {
		names[i] = probe.name
	}
	return names
}

// Select returns the names that match any of the patterns. A pattern that matches none is an error.
func (p *Plan) Select(patterns []string) ([]string, error) {
	for _, pattern := range patterns {
		if !slices.ContainsFunc(p.Names(), func(name string) bool { return Matches([]string{pattern}, name) }) {
			return nil, suggest.Unknown("probe", pattern, p.Names())
		}
	}
	return slices.DeleteFunc(p.Names(), func(name string) bool { return !Matches(patterns, name) }), nil
}

// Matches reports whether a pattern fits the name, or its first few parts. A * stands for any text within one part.
func Matches(patterns []string, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		for _, pattern := range patterns {
			if ok, _ := path.Match(strings.ToLower(strings.Trim(pattern, " /")), name); ok {
				return true
			}
		}
	}
	return false
}
