package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/harness"
	"github.com/chaoslock/chaoslock/harness/driver"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/result"
)

// ownServers is about how many servers are started for the probes that cannot share them.
const ownServers = 6

// entry is a probe, and its outcome so far.
type entry struct {
	probe
	result.Probe
	// misfired says that its last trial says nothing of the lock: the host stalled, or the fault never came.
	misfired bool
}

// outage is the longest that one of its faults can last.
func (e *entry) outage() (longest time.Duration) {
	for _, f := range e.scenario.Faults {
		longest = max(longest, f.For)
	}
	return longest
}

// Run runs the named probes, and saves their outcomes. After an error, those that had not been settled are inconclusive.
func (p *Plan) Run(ctx context.Context, names []string) (result.Verification, error) {
	var entries, due []*entry
	for _, probe := range p.probes {
		if !slices.Contains(names, probe.name) {
			continue
		}
		e := &entry{probe: probe, Probe: result.Probe{Name: probe.name, Story: probe.story, What: "it was not run"}}
		switch entries = append(entries, e); {
		case probe.lacks != "":
			e.Outcome, e.What = result.Skipped, "the lock does not declare "+probe.lacks
		case probe.scenario.Workload.Clients == 0:
			e.What = "the lock was granted without a message that its links could read; it must use the endpoints that it is given, without TLS"
		case p.jammed && len(probe.scenario.Faults) > 0:
			e.What += ", since the lock gets stuck with no fault at all"
		default:
			due = append(due, e)
		}
	}
	p.options.Logger.Info(fmt.Sprintf("probes to run: %d, up to %d at once", len(due), p.options.Parallel))
	err := p.settle(ctx, due)

	s := p.subject
	v := result.Verification{
		Version: result.Version, Lock: s.kind, Topology: s.topology.Name, Runtime: p.runtime, Features: append([]string{}, driver.Features(s.Abilities)...),
		LeaseMS: s.lease.Milliseconds(), Seconds: time.Since(p.started).Seconds(), Dir: p.runner.Out, Probes: []result.Probe{},
	}
	for _, e := range entries {
		e.Accepted = e.Outcome == result.Defect && Matches(p.options.Accept, e.name)
		v.Probes = append(v.Probes, e.Probe)
	}
	return v, errors.Join(err, result.Folder(v.Dir).SaveVerification(v))
}

// settle runs every probe side by side, and again each that misfired. It believes a defect only if it recurs,
// since a starved client can look like a faulty one. The first of each kind must recur with nothing else running.
func (p *Plan) settle(ctx context.Context, due []*entry) error {
	sightings := map[*entry]*result.Probe{}
	for _, e := range due {
		sightings[e] = &result.Probe{}
	}
	pending := due
	for round := 0; round < 2 && len(pending) > 0; round++ {
		if round > 0 {
			p.options.Logger.Info(fmt.Sprintf("running again those that tested nothing: %d", len(pending)))
		}
		err := p.each(ctx, pending, func(ctx context.Context, e *entry) (err error) {
			if *sightings[e], err = p.try(ctx, e, false); err == nil && sightings[e].Outcome != result.Defect {
				e.Probe = *sightings[e]
			}
			return err
		})
		if err != nil {
			return err
		}
		pending = slices.DeleteFunc(slices.Clone(pending), func(e *entry) bool { return !e.misfired || sightings[e].Outcome != result.Inconclusive })
	}

	suspects := slices.DeleteFunc(slices.Clone(due), func(e *entry) bool { return sightings[e].Outcome != result.Defect })
	if len(suspects) > 0 {
		p.options.Logger.Info(fmt.Sprintf("confirming defects: %d", len(suspects)))
	}
	confirm := func(ctx context.Context, e *entry, alone bool) error {
		second, err := p.try(ctx, e, alone)
		if e.Probe = second; err != nil || second.Outcome != result.Defect {
			e.Probe = *sightings[e]
			e.Outcome, e.What, e.Fix = result.Inconclusive, fmt.Sprintf("%s, once: %s; but not when it was run again", e.Kind, e.What), ""
		}
		return err
	}
	var rest []*entry
	proven := map[string]bool{}
	for _, e := range suspects {
		if kind := sightings[e].Kind; proven[kind] || Matches(p.options.Accept, e.name) {
			rest = append(rest, e)
		} else if err := confirm(ctx, e, true); err != nil {
			return err
		} else if e.Outcome == result.Defect {
			proven[e.Kind] = true
		}
	}
	return p.each(ctx, rest, func(ctx context.Context, e *entry) error { return confirm(ctx, e, false) })
}

func (p *Plan) try(ctx context.Context, e *entry, alone bool) (result.Probe, error) {
	r, seen, err := p.runner.Try(ctx, e.scenario, alone)
	if !seen.HungWaiting { // every fault has healed, so nothing excuses it
		err = cmp.Or(err, seen.Hung)
	}
	// It opened at first contact, so its connection has timed out on a busy host.
	if errors.Is(err, harness.ErrOpen) && !errors.Is(err, lock.ErrBroken) && !errors.Is(err, lock.ErrHung) && ctx.Err() == nil {
		seen.Void = true
	} else if err != nil {
		return result.Probe{}, explain(r, err)
	}
	e.misfired = seen.Hung == nil && (seen.Void || slices.ContainsFunc(r.Reasons, func(reason string) bool { return strings.Contains(reason, faults.NeverFired) }))
	return e.judge(r, seen), nil
}

// each calls f for several entries at once, until one fails. Those that need servers of their own go in a narrower lane.
func (p *Plan) each(ctx context.Context, entries []*entry, f func(context.Context, *entry) error) error {
	t := p.subject.topology
	sharing, own := make(chan *entry, len(entries)), make(chan *entry, len(entries))
	// The longest go first, so that the rest run in their shadow.
	for _, e := range slices.SortedStableFunc(slices.Values(entries), func(a, b *entry) int { return cmp.Compare(b.outage(), a.outage()) }) {
		if t.Shareable(e.scenario.Faults) {
			sharing <- e
		} else {
			own <- e
		}
	}
	close(sharing)
	close(own)
	group, ctx := errgroup.WithContext(ctx)
	for worker := range p.options.Parallel {
		lanes := []chan *entry{own, sharing}
		if worker >= max(2, ownServers/max(len(t.Nodes()), 1)) {
			lanes = lanes[1:]
		}
		group.Go(func() error {
			for _, lane := range lanes {
				for e := range lane {
					if err := f(ctx, e); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
	return group.Wait()
}
