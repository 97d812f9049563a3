package checkers

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// backlogs finds the time at which more orders waited for a worker than the header allows.
func backlogs(s *subject) iter.Seq[finding] {
	if s.Header.Backlog <= 0 {
		return none
	}
	var first, peak *history.Op
	depth, deepest, workers := 0, s.Header.Backlog, map[int32]bool{}
	for i := range s.ops {
		switch op := &s.ops[i]; op.F {
		case history.Started:
			depth, workers[op.Process] = depth-1, true
		case history.Arrived:
			if depth++; depth > deepest {
				first, peak, deepest = cmp.Or(first, op), op, depth
			}
		}
	}
	if peak == nil {
		return none
	}
	return one(func() (string, []Event) {
		waiting := func(op *history.Op, n int) Event {
			e := s.returned(op)
			e.Text = fmt.Sprintf("an order arrives, and %d are waiting", n)
			return e
		}
		return fmt.Sprintf("%d orders were waiting, where %d are allowed; the pool of %d was full", deepest, s.Header.Backlog, len(workers)),
			[]Event{waiting(first, s.Header.Backlog+1), waiting(peak, deepest)}
	})
}
