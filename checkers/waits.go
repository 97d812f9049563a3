package checkers

import "github.com/chaoslock/chaoslock/checkers/history"

// wait is a process's unbroken run of tries at the lock.
type wait struct {
	first, last *history.Op
	// queued is the first sign that the lock had seen it: a refusal, or a queued event. It may be nil.
	queued *history.Op
}

// waits returns the waits in order of their first calls. A grant ends one, as does other work or a pause longer than the lease.
func (s *subject) waits() []wait {
	var all []wait
	current := map[int32]int{}
	for i := range s.ops {
		op := &s.ops[i]
		at, waiting := current[op.Process]
		switch {
		case op.F == history.Queued:
			if waiting && (all[at].queued == nil || op.Return < all[at].queued.Return) && op.Call <= all[at].last.Return {
				all[at].queued = op
			}
			continue
		case op.F == history.Release || op.F == history.Lost || op.F == history.Alive: // a release may only be tidying up after a try
			continue
		case op.F != history.Acquire || op.Return == history.Never:
			delete(current, op.Process)
			continue
		case !waiting || all[at].last.Outcome == history.OK || s.Header.Lease > 0 && op.Call-all[at].last.Return > int64(s.Header.Lease):
			at, all = len(all), append(all, wait{first: op})
			current[op.Process] = at
		}
		if all[at].last = op; all[at].queued == nil && op.Outcome == history.Fail {
			all[at].queued = op
		}
	}
	return all
}
