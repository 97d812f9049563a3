package checkers

import (
	"fmt"
	"slices"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// doubts lists the reasons why finding no violation would prove nothing. A plain check looks at the model alone, and not at the guarded data.
func (s *scope) doubts(plain bool) []string {
	reasons := append(s.Notes(history.Doubt), s.doubtfulSales()...)
	succeeded := func(test func(history.Op) bool) bool {
		return slices.ContainsFunc(s.Ops, func(op history.Op) bool { return op.Outcome == history.OK && test(op) })
	}
	if len(s.Ops) == 0 {
		return append(reasons, "the history has no operations")
	} else if s.Header.Run {
		reasons = append(reasons, s.doubtsOfARun()...)
	}
	switch {
	case s.Header.Run && !plain:
	case !succeeded(func(history.Op) bool { return true }):
		return append(reasons, "no operation succeeded")
	case !plain && (s.Header.Stock != nil || s.Header.Once) && succeeded(func(op history.Op) bool { return op.F == history.Write || op.F == history.Work }):
	case !succeeded(func(op history.Op) bool { return slices.Contains(s.model.needs, op.F) }):
		return append(reasons, fmt.Sprintf("no operation succeeded of those that the %s model speaks of, %v", s.model.name, s.model.needs))
	case s.model.fenced && !succeeded(func(op history.Op) bool { return op.F == history.Acquire && op.Token != history.None }):
		return append(reasons, "no grant has a token, which the fenced model needs")
	}
	return reasons
}

func (s *scope) doubtsOfARun() []string {
	var reasons []string
	if len(s.Notes(history.End)) == 0 {
		reasons = append(reasons, "the history stops before the run's end")
	}
	var asked, granted, triedData bool
	// reached has the clients that got an answer from the data.
	reached := map[int32]bool{}
	answered, changed := meeting{first: map[int32]int32{}}, meeting{first: map[int32]int32{}}
	for i := range s.Ops {
		op := &s.Ops[i]
		switch known := op.Outcome != history.Info; op.F {
		case history.Acquire:
			if asked = true; known {
				granted = granted || op.Outcome == history.OK
				answered.add(op)
			}
		case history.Begin:
			triedData = true
		case history.Read, history.Check, history.Write, history.Work, history.Record:
			if s.Processes[op.Process] == history.AuditorName {
				continue
			}
			if triedData = true; known {
				reached[op.Process] = true
			}
			if known && (op.F == history.Write || op.F == history.Work) {
				changed.add(op)
			}
		}
	}
	switch {
	case !asked && len(reached) < 2:
		reasons = append(reasons, "no lock was asked for, and fewer than two clients reached the data")
	case triedData && len(reached) == 0:
		reasons = append(reasons, "no client reached the data")
	case !asked || changed.met: // with the lock or without it
	case !granted:
		reasons = append(reasons, "the lock was never granted")
	case !answered.met:
		reasons = append(reasons, "the lock answered only one client on any key, so it had nobody to keep out")
	}
	return reasons
}

// meeting notes whether two clients have come to one key.
type meeting struct {
	first map[int32]int32
	met   bool
}

func (m *meeting) add(op *history.Op) {
	if first, ok := m.first[op.Key]; !ok {
		m.first[op.Key] = op.Process
	} else if first != op.Process {
		m.met = true
	}
}

// unused lists what the history offers and its model leaves alone.
func (s *scope) unused() []string {
	var warnings []string
	if s.Header.Permits > 1 && !s.model.counting {
		warnings = append(warnings, fmt.Sprintf("the %s model takes no permits; semaphore does", s.model.name))
	}
	if s.Header.Lease > 0 && s.model.neverExpires {
		warnings = append(warnings, fmt.Sprintf("under the %s model no hold expires; under lease they do", s.model.name))
	}
	reads := slices.ContainsFunc(s.Ops, func(op history.Op) bool { return op.F == history.Read || op.F == history.CAS })
	if reads && s.Header.Stock == nil && !s.Header.Once && !slices.Contains(s.model.needs, history.Read) {
		warnings = append(warnings, "the values that were read were not checked; the register model does that")
	}
	return warnings
}
