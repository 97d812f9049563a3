package whatif

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/harness/scenario"
)

const (
	// batch is how many values are tried side by side within one stretch of the range.
	batch = 7
	// nearness is the part of the lease below which a margin leaves little to gain from the time scale.
	nearness = 50
)

// candidate is a value that the sweep may try.
type candidate struct {
	Point
	scenario  scenario.Scenario
	roundness int64
}

func (c *candidate) open() bool { return c.Skipped == "" && len(c.Trials) == 0 }

// Sweep tries a few values across the range, and then more wherever two neighbours differ in their verdict, until no round value is left between them.
// An end that the scenario cannot take gives a *scenario.Error, before anything runs. Any other error comes with the trials so far.
func Sweep(ctx context.Context, o Options, s scenario.Scenario, r Range) (Sweeping, error) {
	start := time.Now()
	all, err := candidates(o.Runner, s, r)
	if err != nil {
		return Sweeping{}, err
	}
	for next := opening(all); len(next) > 0 && err == nil; {
		err, next = o.try(ctx, r.path, next), nil
		for _, gap := range gaps(all) {
			next = append(next, spread(gap)...)
		}
	}
	sweep := Sweeping{Scenario: s.Name, Path: r.path, Expect: s.Expect, Never: s.Never, Seconds: time.Since(start).Seconds(), Stopped: err != nil}
	// A skipped value is worth a word only where it limits the answer.
	telling := append(slices.Concat(gaps(all)...), all[0], all[len(all)-1])
	for _, c := range all {
		if len(c.Trials) > 0 || c.Skipped != "" && slices.Contains(telling, c) {
			sweep.Points = append(sweep.Points, c.Point)
		}
	}
	return sweep, err
}

func candidates(runner Runner, base scenario.Scenario, r Range) ([]*candidate, error) {
	var all []*candidate
	values := r.values()
	for i, value := range values {
		c := &candidate{Point: Point{Value: r.format(value)}, roundness: r.roundness(value)}
		var err error
		if c.scenario, err = base.With("--sweep", r.path+"="+c.Value); err == nil {
			err = runner.Validate(c.scenario)
		}
		if err != nil && (i == 0 || i == len(values)-1) {
			return nil, err
		} else if err != nil {
			c.Skipped = cmp.Or(errors.Unwrap(err), err).Error()
		}
		c.scenario.Name = base.Name + "@" + c.Value
		all = append(all, c)
	}
	skipNearLease(all)
	return all, nil
}

// skipNearLease spares the values that would run slowly, or be left to chance. An end was asked for, so only a tie spares that.
func skipNearLease(all []*candidate) {
	first := all[0].scenario
	if !slices.ContainsFunc(all, func(c *candidate) bool {
		return c.scenario.Margin() != first.Margin() || c.scenario.Tied() != first.Tied()
	}) {
		return // no value is any further from the lease than another
	}
	for i, c := range all {
		switch s := c.scenario; {
		case !c.open():
		case s.Tied():
			c.Skipped = "a hold lasts exactly as long as the lease, so chance would decide"
		case i > 0 && i < len(all)-1 && s.Margin() < s.Lock.Lease/nearness:
			c.Skipped = "so near the lease that it would run slowly, and timing may decide"
		}
	}
}

// opening is the lowest and the highest value that can be tried, and a spread of those between.
func opening(all []*candidate) []*candidate {
	open := onlyOpen(all)
	if len(open) <= 2 {
		return open
	}
	return slices.Concat(open[:1], spread(open[1:len(open)-1]), open[len(open)-1:])
}

func onlyOpen(stretch []*candidate) []*candidate {
	return slices.DeleteFunc(slices.Clone(stretch), func(c *candidate) bool { return !c.open() })
}

// spread cuts what is open in a stretch into equal parts, and picks the roundest value of each.
func spread(stretch []*candidate) (picked []*candidate) {
	open := onlyOpen(stretch)
	parts := min(batch, len(open))
	for i := range parts {
		part := open[i*len(open)/parts : (i+1)*len(open)/parts]
		picked = append(picked, slices.MaxFunc(part, func(a, b *candidate) int { return cmp.Compare(a.roundness, b.roundness) }))
	}
	return picked
}

// gaps lists the stretches that lie between a safe value and a violated one.
func gaps(all []*candidate) (stretches [][]*candidate) {
	last := -1
	for i, c := range all {
		if c.Verdict() == checkers.Inconclusive {
			continue
		}
		if last >= 0 && all[last].Verdict() != c.Verdict() {
			stretches = append(stretches, all[last+1:i])
		}
		last = i
	}
	return stretches
}

func (o Options) try(ctx context.Context, path string, list []*candidate) error {
	var values []string
	var scenarios []scenario.Scenario
	for _, c := range list {
		values, scenarios = append(values, c.Value), append(scenarios, c.scenario)
	}
	o.progress("trying %s at %s", path, strings.Join(values, ", "))
	trials, err := o.run(ctx, scenarios...)
	for i, c := range list {
		c.Trials = trials[i]
	}
	return err
}
