// Package explore looks for the faults of a lock that it knows nothing about. It writes scenarios, and has the harness run them.
//
// docs/verify.md describes the probes, and docs/explore.md the search, shrinking and replay.
package explore

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/harness"
	"github.com/chaoslock/chaoslock/harness/cluster"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/scenario"
	"github.com/chaoslock/chaoslock/internal/suggest"
)

const (
	defaultLease = 500 * time.Millisecond
	maxLease     = 10 * time.Minute
	// recordings is how often each operation is recorded, to tell the messages that it always sends from the rest.
	recordings    = 2
	whyUnrecorded = "the host was too busy to record what the lock sends, so some probes may be missing"
	whyUnreadable = "the lock was granted without a message that its links could read; it must use the endpoints that it is given, without TLS"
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
	// Accept names the probes whose defects are known, by the whole name or its first few parts. A * stands for any text within one part.
	Accept []string

	Pool *cluster.Pool
	// Out is the folder under which the verification gets its own.
	Out string
	// Logger receives progress. It may be nil.
	Logger *slog.Logger
}

// Plan is the probes that apply to one lock.
type Plan struct {
	*rig
	options Options
	subject subject
	probes  []probe
	started time.Time
	runtime string
	// jammed says that the lock got stuck with no fault at all.
	jammed bool
}

// NewPlan opens the lock, learns its features, and records its messages. A fault in the options gives a *scenario.Error.
func NewPlan(ctx context.Context, o Options) (*Plan, error) {
	s, err := o.subject()
	if err != nil {
		return nil, err
	}
	p := &Plan{options: o, started: time.Now()}
	if p.rig, err = newRig(o, s.topology, "verify-"+o.Lock.Name); err != nil {
		return nil, err
	}
	first, err := p.meet(ctx, &s)
	if err != nil {
		return nil, err
	}
	p.subject, p.runtime = s, first.result.Runtime
	unwritten, err := p.record(ctx)
	if err != nil {
		return nil, err
	}
	p.probes = append(s.probes(), unwritten...)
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
	if lease < t.MinLease || lease > maxLease || lease%t.LeaseUnit() != 0 {
		return bad("lease", fmt.Errorf("on %s it must be a multiple of %v from %v to %v, and is %v", t.Name, t.LeaseUnit(), t.MinLease, maxLease, lease))
	}
	if err := harness.RunsOn(o.Lock, t.Name); err != nil {
		return bad("lock", err)
	}
	return subject{kind: o.Lock.Name, topology: t, lease: lease, sends: map[operation][]faults.Trigger{}}, o.checkAccept()
}

func (o Options) checkAccept() error {
	for _, pattern := range o.Accept {
		if _, err := path.Match(pattern, ""); err != nil {
			return &scenario.Error{Place: "accept", Err: fmt.Errorf("%q: %w", pattern, err)}
		}
	}
	return nil
}

// meet has one client take the lock by itself, and tells s what it showed.
func (r *rig) meet(ctx context.Context, s *subject) (trial, error) {
	c := s.scenario(steps{s.insist(0), release()})
	c.Name = "first-contact"
	t, err := r.try(ctx, c, limit{}, false)
	if err == nil && t.seen.Failed != nil {
		err = explain(t.result, fmt.Errorf("the lock cannot be had even by one client, with no fault: %s", t.result.Reasons[0]))
	}
	s.Abilities, s.Outcome, s.lease = t.seen.Abilities, t.seen.Outcome, cmp.Or(t.seen.Lease, s.lease)
	return t, err
}

// recorder is a probe that only shows what an operation sends.
func (s subject) recorder(op operation) probe {
	s.recording = true
	return s.probe("recording-"+string(op), "", play{op: op})
}

// record learns each operation's messages. Where it cannot, it returns a probe that says why.
func (p *Plan) record(ctx context.Context) (unwritten []probe, err error) {
	s := p.subject
	if s.serverless() {
		return nil, nil
	}
	var scenarios []scenario.Scenario
	for _, op := range s.allOperations() {
		scenarios = append(scenarios, slices.Repeat([]scenario.Scenario{s.recorder(op).script()}, recordings)...)
	}
	seen, stuck := make([]harness.Observation, len(scenarios)), make([]bool, len(scenarios))
	record := func(ctx context.Context, i int, alone bool) error {
		r, observed, err := p.runner.Try(ctx, scenarios[i], alone)
		seen[i], stuck[i] = observed, r.Has(checkers.Stuck)
		return explain(r, err)
	}
	err = p.each(ctx, scenarios, func(ctx context.Context, i int) error { return record(ctx, i, false) })
	for i := range scenarios {
		if (stuck[i] || seen[i].Void || seen[i].Failed != nil) && err == nil && !p.jammed { // overload brings those about easily
			err = record(ctx, i, true)
			p.jammed = stuck[i]
		}
	}
	for i, op := range s.allOperations() {
		own := seen[i*recordings:][:recordings]
		switch s.learn(op, own); {
		case slices.ContainsFunc(own, func(o harness.Observation) bool { return o.Void }):
			unwritten = append(unwritten, probe{name: string(op) + "/messages", doubt: whyUnrecorded})
		case op == acquiring && len(s.sends[op]) == 0:
			unwritten = append(unwritten, probe{name: string(op) + "/messages", doubt: whyUnreadable})
		}
	}
	return unwritten, err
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
		if !slices.ContainsFunc(p.Names(), func(name string) bool { return matches([]string{pattern}, name) }) {
			return nil, suggest.Unknown("probe", pattern, p.Names())
		}
	}
	return slices.DeleteFunc(p.Names(), func(name string) bool { return !matches(patterns, name) }), nil
}

// matches reports whether a pattern fits the name, or its first few parts. A * stands for any text within one part.
func matches(patterns []string, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		for _, pattern := range patterns {
			if ok, _ := path.Match(strings.ToLower(strings.Trim(pattern, " /")), name); ok {
				return true
			}
		}
	}
	return false
}
