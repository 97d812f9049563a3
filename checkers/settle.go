package checkers

import (
	"slices"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// settle gives a provisional operation the outcome that a later one decided, so that no check need know of either.
// A write in a transaction takes effect with its commit. A stamp is a shared hold if it was validated, and otherwise nothing.
func settle(h *history.History) *history.History {
	if !slices.ContainsFunc(h.Ops, func(op history.Op) bool { return op.F == history.Begin || op.Mode == history.Optimistic }) {
		return h
	}
	settled := *h
	settled.Ops = slices.Clone(h.Ops)
	type pair struct{ process, key int32 }
	// writes has an entry for each process that is in a transaction.
	writes, stamps := map[int32][]*history.Op{}, map[pair]*history.Op{}
	for i := range settled.Ops {
		op := &settled.Ops[i]
		pending, inTransaction := writes[op.Process]
		switch at := (pair{op.Process, op.Key}); {
		case op.F == history.Begin && op.Outcome == history.OK:
			writes[op.Process] = nil
		case op.F == history.Write && inTransaction && op.Outcome != history.Fail:
			writes[op.Process] = append(pending, op)
		case op.F == history.Commit || op.F == history.Rollback:
			for _, write := range pending {
				if write.Return, write.ReturnLine = op.Return, op.ReturnLine; op.F == history.Rollback || op.Outcome == history.Fail {
					write.Outcome = history.Fail
				} else if op.Outcome == history.Info {
					write.Outcome = history.Info
				}
			}
			delete(writes, op.Process)
		case op.F == history.Acquire && op.Mode == history.Optimistic:
			if op.F, op.Mode = history.Other, history.Shared; op.Outcome == history.OK {
				stamps[at] = op
			}
		case op.F == history.Release && stamps[at] != nil:
			if op.Outcome == history.OK {
				stamps[at].F = history.Acquire
			} else {
				op.F = history.Other
			}
			delete(stamps, at)
		}
	}
	for _, pending := range writes {
		for _, write := range pending { // the history may have been cut short of its commit
			write.Outcome = history.Info
		}
	}
	return &settled
}
