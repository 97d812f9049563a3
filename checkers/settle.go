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
	transactions, holds := map[int32]*transaction{}, map[pair][]*history.Op{}
	for i := range settled.Ops {
		op := &settled.Ops[i]
		tx, at := transactions[op.Process], pair{op.Process, op.Key}
		switch {
		case op.F == history.Begin && op.Outcome == history.OK:
			tx.end(history.Info, nil) // MySQL would commit it, and another database would not
			transactions[op.Process] = &transaction{begun: op.Call, written: map[int32]history.Value{}}
		case op.F == history.Read && op.Outcome == history.OK && tx != nil:
			if value, ok := tx.written[op.Key]; ok && value == op.Value { // nobody else can see that yet
				op.F = history.Other
			} else { // it may see a snapshot from then
				op.Call = tx.begun
			}
		case op.F == history.Write && tx != nil && op.Outcome != history.Fail:
			tx.writes, tx.written[op.Key] = append(tx.writes, op), op.Value
		case op.F == history.Commit:
			tx.end(op.Outcome, op)
			delete(transactions, op.Process)
		case op.F == history.Rollback:
			tx.end(history.Fail, op)
			delete(transactions, op.Process)
		case op.F == history.Acquire:
			if op.Outcome == history.OK {
				holds[at] = append(holds[at], op)
			}
			if op.Mode == history.Optimistic {
				op.F = history.Other
			}
		case op.F == history.Release && op.Mode == history.Exclusive:
			for i, grant := range slices.Backward(holds[at]) {
				if grant.Mode != history.Shared && grant.Mode != history.Optimistic {
					holds[at] = slices.Delete(holds[at], i, i+1)
					break
				}
			}
		case op.F == history.Release && len(holds[at]) > 0:
			grant := holds[at][len(holds[at])-1]
			if holds[at] = holds[at][:len(holds[at])-1]; grant.Mode == history.Optimistic && op.Outcome == history.OK {
				grant.F, grant.Mode, op.Mode = history.Acquire, history.Shared, history.Shared
			} else if grant.Mode == history.Optimistic {
				op.F = history.Other
			}
		}
	}
	uncommitted := history.Info // the history may have been cut short of the commit
	if len(h.Notes(history.End)) > 0 {
		uncommitted = history.Fail
	}
	for _, tx := range transactions {
		tx.end(uncommitted, nil)
	}
	return &settled
}

type transaction struct {
	begun   int64
	writes  []*history.Op
	written map[int32]history.Value
}

// end gives the writes their outcome, and the times of the operation that decided it, if any. It may be called on nil.
func (tx *transaction) end(outcome history.Type, by *history.Op) {
	if tx == nil {
		return
	}
	for _, write := range tx.writes {
		if outcome != history.OK {
			write.Outcome = outcome
		}
		if by != nil {
			write.Call, write.CallLine, write.Return, write.ReturnLine = by.Call, by.CallLine, by.Return, by.ReturnLine
		}
	}
}
