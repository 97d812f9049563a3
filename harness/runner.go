// Package harness runs a scenario: it starts the servers, takes the clients through their steps under the faults,
// records the history and has it checked.
package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/harness/cluster"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/harness/scenario"
	"github.com/chaoslock/chaoslock/internal/diagnosis"
	"github.com/chaoslock/chaoslock/internal/page"
)

const (
	// maxStalls is how many attempts the host may spoil before the run is inconclusive.
	maxStalls = 4
	slower    = 3
)

// Runner runs scenarios. It is safe for concurrent use.
type Runner struct {
	// Locks are those that a scenario can name.
	Locks []lock.Kind
	// Pool provides the servers. The caller closes it.
	Pool *cluster.Pool
	// Out is the folder under which each run gets its own.
	Out string
	// TimeScale is the most that durations are divided by. Zero is as much as keeps the outcome the same.
	TimeScale float64
	// Share lets trials use the same servers side by side, where their faults allow. The lock must then heed its keys.
	Share bool
	// Logger receives notes, and progress at the debug level. It may be nil.
	Logger *slog.Logger

	company company
	pulse   pulse
}

// run is one call of Run, which may take several attempts.
type run struct {
	*Runner
	plan
	folder   result.Folder
	result   result.Result
	attempts int
	// inSearch says that its neighbours may never end, and that its caller repeats it if it is void.
	inSearch bool

	seen Observation
	// timeline is nil unless the history was checked.
	timeline *checkers.Timeline
}

// Run runs s once, and saves it and its page under r.Out. A fault in s gives a *scenario.Error. Any other error is the
// environment's, or the end of ctx; the result is then inconclusive, and its Dir, if set, has the history so far.
func (r *Runner) Run(ctx context.Context, s scenario.Scenario) (result.Result, error) {
	p, err := r.plan(s)
	if err != nil {
		return result.Result{}, err
	}
	return r.runPlan(ctx, p)
}

func (r *Runner) runPlan(ctx context.Context, p plan) (result.Result, error) {
	u := &run{Runner: r, plan: p}
	res, err := u.run(ctx, u.decide)
	switch {
	case err == nil:
		err = page.OfRun(res, u.timeline, saved(u.seen.Messages)).Save(u.folder)
	case u.folder != "": // the history so far is only on disk
		err = errors.Join(err, page.Draw(context.WithoutCancel(ctx), res))
	}
	return res, err
}

// Try is Run for a search that confirms its own findings: it takes a stuck lock at its first sight,
// says what it saw, and draws no page. If alone is set, it waits until it is the Runner's only trial.
func (r *Runner) Try(ctx context.Context, s scenario.Scenario, alone bool) (result.Result, Observation, error) {
	p, err := r.plan(s)
	if err != nil {
		return result.Result{}, Observation{}, err
	}
	u := &run{Runner: r, plan: p, inSearch: true}
	res, err := u.run(ctx, func(ctx context.Context) (checkers.Report, error) { return u.slowEnoughTrial(ctx, alone) })
	return res, u.seen, err
}

func (u *run) run(ctx context.Context, decide func(context.Context) (checkers.Report, error)) (result.Result, error) {
	start, s := time.Now(), u.Scenario
	u.result = result.Result{Version: result.Version, Scenario: s.Name, Story: s.Story, Topology: s.Topology, Lock: u.kind.Name}
	report, err := decide(ctx)
	if err != nil {
		report = checkers.Report{Violations: []checkers.Violation{}, Reasons: []string{err.Error()}}
	}
	if u.result.Report = report; err == nil {
		u.timeline = checkers.NewTimeline(u.seen.History)
		u.result.Diagnosis = diagnosis.Of(u.timeline, report)
	}
	u.result.Judge(s.Expect, s.Never)
	u.result.Seconds = time.Since(start).Seconds()
	if u.folder != "" {
		err = errors.Join(err, u.folder.Save(u.result))
	}
	return u.result, err
}

// decide believes a stuck lock only if it recurs with no other trial running, since overload fakes one easily.
func (u *run) decide(ctx context.Context) (checkers.Report, error) {
	first, err := u.slowEnoughTrial(ctx, false)
	if err != nil || !first.Has(checkers.Stuck) {
		return first, err
	}
	u.note("the lock looked stuck, so the trial was repeated alone")
	second, err := u.steadyTrial(ctx, true)
	if err != nil || second.Has(checkers.Stuck) {
		return second, err
	}
	lead := fmt.Sprintf("the lock was stuck in attempt %d, and not when run again", u.attempts-1)
	if other := besides(first, checkers.Stuck); other != "" {
		lead += fmt.Sprintf("; that attempt also showed %s", other)
	}
	return doubted(second, lead), nil
}

func doubted(r checkers.Report, why string) checkers.Report {
	if r.Reasons = append(r.Reasons, why); r.Verdict == checkers.Safe {
		r.Verdict = checkers.Inconclusive
	}
	return r
}

// besides returns a violation of some other kind, or "".
func besides(r checkers.Report, kind checkers.Kind) checkers.Kind {
	for _, v := range r.Violations {
		if v.Kind != kind {
			return v.Kind
		}
	}
	return ""
}

// slowEnoughTrial believes a backlog only if it recurs at a slower scale, since the scale magnifies the real cost of each order.
func (u *run) slowEnoughTrial(ctx context.Context, alone bool) (checkers.Report, error) {
	first, err := u.steadyTrial(ctx, alone)
	switch {
	case err != nil || !first.Has(checkers.Backlog) || u.result.TimeScale == 1:
		return first, err
	case u.attempts == 1:
		u.slowDown("a backlog formed")
	default:
		u.note("a backlog formed, so the trial, already slowed, was repeated")
	}
	seenIn := u.attempts
	second, err := u.steadyTrial(ctx, alone)
	if other := besides(first, checkers.Backlog); other != "" && second.Verdict == checkers.Safe {
		second = doubted(second, fmt.Sprintf("attempt %d showed %s, and the slower one did not", seenIn, other))
	}
	return second, err
}

// steadyTrial repeats the trial, slower each time, until the host has kept up with it.
func (u *run) steadyTrial(ctx context.Context, alone bool) (checkers.Report, error) {
	leave := u.company.join(alone)
	defer func() { leave() }()
	for stalls := 1; ; stalls++ {
		if stalls == maxStalls && !alone && !u.inSearch { // the other trials may be what stalls it
			u.note("its last attempt waited until no other trial was running")
			leave()
			leave = u.company.join(true)
		}
		stall, err := u.attempt(ctx)
		if err != nil {
			return checkers.Report{}, err
		}
		if u.seen.Stalls = stalls - 1; stall == "" || stalls == maxStalls {
			return u.check(ctx)
		}
		u.slowDown(stall)
	}
}

func (u *run) slowDown(why string) {
	u.result.TimeScale = max(math.Floor(u.result.TimeScale/slower), 1)
	u.note(fmt.Sprintf("%s, so the trial was repeated at time scale %v", why, u.result.TimeScale))
}

func (u *run) note(text string) {
	u.result.Notes = append(u.result.Notes, text)
	u.log().Info(u.Name + ": " + text)
}

func (r *Runner) log() *slog.Logger { return cmp.Or(r.Logger, slog.New(slog.DiscardHandler)) }
