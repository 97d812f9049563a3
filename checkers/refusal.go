package checkers

import (
	"fmt"
	"iter"
	"maps"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// falseRefusals finds a refusal of a lock that was certainly free, after which it was no longer free.
// It needs a header with a lease: other histories use fail for errors too, and may leave out clients.
func falseRefusals(s *subject) iter.Seq[finding] {
	if s.Header.Version == 0 || s.Header.Lease <= 0 || s.policy.permits > 1 || s.model.sharing {
		return none
	}
	var (
		// taken are the holds that have had no release which certainly reached every server.
		taken = map[int32]bool{}
		// busy is the latest return of any acquire or release so far. A try that overlaps another proves nothing: both may back off.
		busy int64 = history.None
		// line is empty unless the lock is fair.
		line = waitingLine{}
		// suspect is a refusal that nothing explains, and proof a second one after it.
		suspect, proof *history.Op
	)
	for i := range s.ops {
		op := &s.ops[i]
		if op.F != history.Acquire && op.F != history.Release {
			continue
		}
		if proof != nil && op.Call > proof.Return {
			break
		}
		if proof = nil; suspect != nil && op.Call <= suspect.Return {
			suspect = nil
		}
		alone := op.Call > busy
		if busy = max(busy, op.Return); op.F == history.Release && op.Return != history.Never {
			busy = max(busy, op.Return+int64(s.Header.MinHold))
		}
		if op.F == history.Acquire {
			if delete(line, op.Process); s.Header.Fair && op.Outcome == history.Fail {
				line[op.Process] = op.Return + int64(StuckAfter(s.Header.Lease))
			}
		}
		switch at := s.holdOf[i]; {
		case op.F == history.Acquire && op.Outcome == history.Info: // it may take the lock at any time from now on
			return none
		case op.F == history.Acquire && op.Outcome == history.OK:
			if !s.model.reentrant { // those before it are gone
				maps.DeleteFunc(taken, func(other int32, _ bool) bool { return s.holds[other].start() < op.Call })
			}
			taken[at], suspect = true, nil
		case op.F == history.Release:
			if at != noHold && op.Outcome == history.OK && s.faults.calm(s.Processes[op.Process], span{s.holds[at].acquire.Call, op.Return}) {
				delete(taken, at)
			}
		case len(taken) > 0 || !alone:
		case suspect == nil || op.Call > suspect.Call+int64(s.Header.Lease):
			if suspect = op; line.hasOther(op) {
				suspect = nil
			}
		case s.faults.clear(s.Processes[op.Process], span{op.Call, op.Return}):
			proof = op
		}
	}
	if proof == nil {
		return none
	}
	return one(func() (string, []Event) {
		return fmt.Sprintf("%s was refused %s when nobody held it, and it was taken afterwards: the refused try had taken it", s.who(suspect), s.lock()),
			append(s.whole(suspect), s.whole(proof)...)
	})
}

// waitingLine has those that a fair lock has refused, each with the time until which the lock may be kept for it.
type waitingLine map[int32]int64

// hasOther reports whether anyone else is in it when op is called. It forgets those whose time is up.
func (l waitingLine) hasOther(op *history.Op) bool {
	for process, until := range l {
		if until < op.Call {
			delete(l, process)
		} else if process != op.Process {
			return true
		}
	}
	return false
}
