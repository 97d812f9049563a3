package checkers

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// stranded is a process whose last word is a long wait.
type stranded struct {
	*subject
	wait
	// behind are the holds that keep it out, and were never released.
	behind []*hold
}

// deadlocks finds a cycle of processes that each wait, to the end and for as long as a stuck lock takes, for what the next one holds.
func deadlocks(s *subject) iter.Seq[finding] {
	if s.Header.Lease <= 0 {
		return none
	}
	waiters := s.strandedWaiters()
	// Depth first. A process that has been left leads to no cycle.
	var path []*history.Op
	onPath, left := map[int32]int{}, map[int32]bool{}
	var visit func(process int32) []*history.Op
	visit = func(process int32) []*history.Op {
		if at, ok := onPath[process]; ok {
			return path[at:]
		} else if left[process] || waiters[process] == nil {
			return nil
		}
		onPath[process] = len(path)
		for _, h := range waiters[process].behind {
			path = append(path, h.acquire)
			if cycle := visit(h.process()); cycle != nil {
				return cycle
			}
			path = path[:len(path)-1]
		}
		delete(onPath, process)
		left[process] = true
		return nil
	}
	for _, process := range slices.Sorted(maps.Keys(waiters)) {
		if cycle := visit(process); cycle != nil {
			return one(func() (string, []Event) { return describeCycle(waiters, cycle) })
		}
	}
	return none
}

func (s *subject) strandedWaiters() map[int32]*stranded {
	last := map[int32]*history.Op{}
	for i := range s.ops {
		if op := &s.ops[i]; op.F == history.Acquire && op.Outcome != history.OK {
			last[op.Process] = op
		} else if len(last) > 0 && op.F != history.Alive && op.F != history.Queued {
			delete(last, op.Process)
		}
	}
	keys := map[int32]bool{}
	for _, op := range last {
		keys[op.Key] = true
	}
	if len(keys) == 0 {
		return nil
	}
	waiters, byKey, bound := map[int32]*stranded{}, s.opsByKey(), int64(StuckAfter(s.Header.Lease))
	for key := range keys {
		sub := s.subject(s.Keys[key], byKey[key])
		var unreleased []*hold
		// inUse is until when it was held by one that was not waiting.
		var inUse int64 = history.None
		for i := range sub.holds {
			// A waiter that holds nothing is in no cycle, so few holds are left to compare with each.
			switch h := &sub.holds[i]; {
			case !h.granted():
			case last[h.process()] != nil && h.last == s.lastOp[h.process()]:
				unreleased = append(unreleased, h)
			default:
				inUse = max(inUse, h.end)
			}
		}
		waits := sub.waits()
		for _, op := range last {
			if op.Key == key && op.Return == history.Never {
				waits = append(waits, wait{first: op, last: op})
			}
		}
		for _, w := range waits {
			// One that never returns may have died, so it counts only for as long as it is heard from.
			end, until := last[w.last.Process], s.lastHeard(s.lastOp[w.last.Process])
			if end == nil || end.Call != w.last.Call || until-w.first.Call < bound || !s.faults.clear(s.Processes[end.Process], span{until - bound, until}) {
				continue
			}
			behind := slices.DeleteFunc(slices.Clone(unreleased), func(h *hold) bool {
				// A holder that is at work will free a permit, or leave this waiter the only reader.
				couldYield := inUse > until-bound && (s.policy.permits > 1 || isShared(h.acquire) && h.process() == end.Process)
				return couldYield || isShared(h.acquire) && isShared(end) || !s.Header.Renews && h.expires < until
			})
			// Its own hold is the cause only if no other can be.
			if others := slices.DeleteFunc(slices.Clone(behind), func(h *hold) bool { return h.process() == end.Process }); len(others) > 0 {
				behind = others
			}
			waiters[end.Process] = &stranded{sub, w, behind}
		}
	}
	return waiters
}

// describeCycle takes the grants in the cycle. Each keeps out the holder of the one before.
func describeCycle(waiters map[int32]*stranded, cycle []*history.Op) (string, []Event) {
	var links []string
	var witness []Event
	for i, grant := range cycle {
		w := waiters[cycle[(i+len(cycle)-1)%len(cycle)].Process]
		holder := w.who(grant) + " holds"
		if len(cycle) == 1 {
			holder = "it holds itself"
		}
		if i < maxBlockers {
			got, asks := w.returned(grant), w.called(w.first)
			got.Text, asks.Text = strings.Replace(got.Text, "the lock", w.lock(), 1), w.who(w.first)+" begins to wait for "+w.lock()
			links, witness = append(links, fmt.Sprintf("%s waits for %s, which %s", w.who(w.first), w.lock(), holder)), append(witness, got, asks)
		} else if i == maxBlockers {
			links = append(links, fmt.Sprintf("and so on, through %d clients", len(cycle)))
		}
	}
	return strings.Join(links, "; "), witness
}
