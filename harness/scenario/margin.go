package scenario

import (
	"slices"
	"time"

	"github.com/chaoslock/chaoslock/faults"
)

// Margin is how near the scenario's outcome comes to turning on timing: the least gap between two things that race.
// It is at most the lease. A tie does not count, since no time scale can settle one.
func (s Scenario) Margin() time.Duration {
	lease, holds := s.Lock.Lease, s.holdLengths(stretch)
	timers, ends, clocked := s.Workload.timetable(lease)
	rivals, outages := slices.Clone(holds), []time.Duration{}
	for _, f := range s.Faults {
		if f.Until != nil { // an event heals it, and its duration is only a bound
			f.For = 0
		}
		rivals = append(rivals, f.For)
		if f.At > 0 && clocked {
			timers = append(timers, f.At, f.At+f.For)
		}
		if slices.Equal(f.On, []string{Downstream}) {
			continue
		}
		for _, outage := range []time.Duration{f.For, roundTrip(f)} {
			// Whether a renewed lease outlives such an outage depends on when it was last renewed, which we cannot see.
			if outage >= lease*2/3 && outage <= lease {
				rivals = append(rivals, lease-lease/100)
			}
			if f.At == 0 || clocked {
				outages = append(outages, outage)
			}
		}
	}
	margin := leastGap(lease, []time.Duration{lease}, rivals)
	margin = leastGap(margin, timers, slices.Concat(ends, holds, []time.Duration{lease}))
	return leastGap(margin, []time.Duration{s.Lock.ReplyTimeout()}, outages)
}

// leastGap is the least difference between one of a and one of b, and at most limit. It leaves out ties and zeros.
func leastGap(limit time.Duration, a, b []time.Duration) time.Duration {
	slices.Sort(b)
	b = slices.Compact(b)
	for _, x := range a {
		at, _ := slices.BinarySearch(b, x)
		for _, y := range b[max(at-1, 0):min(at+2, len(b))] {
			if x != y && x > 0 && y > 0 {
				limit = min(limit, (x - y).Abs())
			}
		}
	}
	return limit
}

// timetable follows each client until an event, and not the clock, decides when it goes on; clocked says that client 0 meets none.
// Its timers are when it first asks for a lock and when it gives up, and its ends are when it releases or its lease runs out.
func (w Workload) timetable(lease time.Duration) (timers, ends []time.Duration, clocked bool) {
	for _, steps := range w.stepLists() {
		var now time.Duration
		for _, step := range steps {
			if step.endsAtAnEvent() {
				break
			}
			switch now += w.Takes(step); step.Do {
			case Acquire:
				if timers, ends = append(timers, now), append(ends, now+lease); step.For != nil {
					timers = append(timers, now+*step.For)
				}
			case Release:
				ends = append(ends, now)
			}
		}
	}
	return timers, ends, !slices.ContainsFunc(w.StepsFor(0), Step.endsAtAnEvent)
}

func (s Step) endsAtAnEvent() bool { return s.Until != nil || s.Do == Keep }

// Exposure is for how long one client's critical sections are scripted to last in all, at the most. A rival must come within them to show anything.
// It is zero where nothing is scripted, or orders keep arriving.
func (s Scenario) Exposure() time.Duration {
	if s.Workload.Arrivals != nil {
		return 0
	}
	// Other outages may well keep the rival away for as long as they last.
	exposes := func(f faults.Fault) time.Duration {
		if f.Do == "pause" && slices.Contains(f.On, Holder) {
			return stretch(f)
		}
		return roundTrip(f)
	}
	return min(slices.Max(append(s.holdLengths(exposes), 0)), s.Lock.Lease) * time.Duration(min(s.Workload.Rounds, 100))
}

// Tied reports whether a hold can last exactly as long as the lease.
func (s Scenario) Tied() bool { return slices.Contains(s.holdLengths(stretch), s.Lock.Lease) }

func roundTrip(f faults.Fault) time.Duration {
	if f.Do != "delay" {
		return 0
	} else if f.Direction == faults.Both {
		return 2 * f.By
	}
	return f.By
}

// stretch is how much longer a hold lasts each time that it meets the fault. An outage on a timer races the hold's end instead.
func stretch(f faults.Fault) time.Duration {
	if f.Do == "delay" || f.Do == "bandwidth" || f.Until != nil || f.At > 0 {
		return roundTrip(f)
	}
	return f.For
}
