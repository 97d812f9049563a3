package scenario

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/internal/suggest"
)

const (
	maxClients  = 1000
	maxRounds   = 100_000
	maxRate     = 1 << 32
	maxStock    = 1 << 50
	maxDuration = 24 * time.Hour
	minLease    = 10 * time.Millisecond
)

// Validate returns an *Error for the first fault that the scenario shows by itself.
// Whether its topology, lock and targets exist is for the Runner to say.
func (s Scenario) Validate() error {
	for path, d := range s.durations() {
		if *d < 0 || *d > maxDuration {
			return s.errorf(path, "%s is %v, and must be from 0 to %v", path, *d, maxDuration)
		}
	}
	if s.Lock.Lease < minLease {
		return s.errorf("lock.lease", "lock.lease must be given, and be at least %v", minLease)
	}
	w := s.Workload
	err := cmp.Or(
		oneOf(s, "workload.kind", "workload", w.Kind, "stock"),
		oneOf(s, "workload.start", "way to start", w.Start, Staggered, Together),
		s.inRange("workload.clients", int64(w.Clients), 1, maxClients),
		s.inRange("workload.threads", int64(w.Threads), 0, maxClients),
		s.inRange("time_scale", int64(s.TimeScale), 0, math.MaxInt32),
		s.inRange("workload.rounds", int64(w.Rounds), 1, maxRounds),
		s.inRange("workload.stock", w.Stock, 0, maxStock),
		s.validateExpectations(),
	)
	if err != nil {
		return err
	}
	for client := range w.StepsOf {
		if client < 0 || client >= w.Clients {
			return s.ErrorAt(fmt.Sprintf("workload.steps_of.%d", client), s.noClient(client))
		}
	}
	for path, steps := range w.stepLists() {
		if err := s.validateSteps(path, steps); err != nil {
			return err
		}
	}
	return s.validateFaults()
}

func oneOf[S ~string](s Scenario, path, what string, name S, known ...S) error {
	if slices.Contains(known, name) {
		return nil
	}
	return s.ErrorAt(path, suggest.Unknown(what, name, known))
}

func (s Scenario) inRange(path string, n, low, high int64) error {
	if n < low || n > high {
		return s.errorf(path, "%s is %d, and must be from %d to %d", path, n, low, high)
	}
	return nil
}

func (s Scenario) noClient(client int) error {
	return fmt.Errorf("there is no client %d; the %d clients are counted from 0", client, s.Workload.Clients)
}

func (s Scenario) validateExpectations() error {
	for i, kind := range s.Expect {
		if err := oneOf(s, fmt.Sprintf("expect.%d", i), "violation", kind, checkers.Kinds()...); err != nil {
			if kind == "safe" {
				return s.errorf("expect", "to expect a safe run, leave expect out")
			}
			return err
		}
	}
	for i, kind := range s.Never {
		path := fmt.Sprintf("never.%d", i)
		if slices.Contains(s.Expect, kind) {
			return s.errorf(path, "%s is in both expect and never", kind)
		}
		if err := oneOf(s, path, "violation", kind, checkers.Kinds()...); err != nil {
			return err
		}
	}
	return nil
}

// stepLists yields each list of steps with its path, the common one first.
func (w Workload) stepLists() iter.Seq2[string, []Step] {
	return func(yield func(string, []Step) bool) {
		if !yield("workload.steps", w.Steps) {
			return
		}
		for _, client := range slices.Sorted(maps.Keys(w.StepsOf)) {
			if !yield(fmt.Sprintf("workload.steps_of.%d", client), w.StepsOf[client]) {
				return
			}
		}
	}
}

func stepNames() []string { return []string{Acquire, Read, Call, Write, Extend, Release, Wait, Keep} }

func (s Scenario) validateSteps(list string, steps []Step) error {
	if len(steps) == 0 {
		return s.errorf(list, "%s is empty", list)
	}
	depth, hasRead := 0, false
	for i, step := range steps {
		path := fmt.Sprintf("%s.%d", list, i)
		if err := s.validateStep(path, step); err != nil {
			return err
		}
		switch {
		case (step.Do == Extend || step.Do == Release || step.Do == Keep) && depth == 0:
			return s.errorf(path, "this %s has no acquire before it", step.Do)
		case step.Do == Write && !hasRead:
			return s.errorf(path, "this write has no read of its own before it; it writes what was read, less one")
		}
		depth += step.nesting()
		hasRead = step.Do == Read || hasRead && step.Do != Write
	}
	if depth > 0 && s.Workload.Rounds > 1 {
		return s.errorf(list, "%s ends with the lock held, so it cannot run for more than one round", list)
	}
	return nil
}

func (s Scenario) validateStep(path string, step Step) error {
	waits := step.Do == Wait || step.Do == Keep
	switch err := oneOf(s, path+".do", "step", step.Do, stepNames()...); {
	case err != nil:
		return err
	case step.For != nil && step.Do != Acquire && step.Do != Call && !waits:
		return s.errorf(path+".for", "only acquire, call, wait and keep take `for`")
	case waits && step.For == nil && step.Until == nil:
		return s.errorf(path, "a %[1]s needs `for` or `until`, as in {do: %[1]s, for: 5s}", step.Do)
	case !waits && step.Until != nil:
		return s.errorf(path+".until", "only wait and keep take `until`")
	case step.Do != Acquire && (step.Every > 0 || step.Shared):
		return s.errorf(path, "only acquire takes `every` and `shared`")
	case step.Name == Try || slices.Contains(stepNames(), step.Name):
		return s.errorf(path+".name", "%q is a kind of step; choose another name", step.Name)
	}
	return oneOf(s, path+".else", "way to go on", cmp.Or(step.Else, Skip), Skip, GoOn, Stop)
}
