package checkers

import (
	"fmt"
	"iter"
	"slices"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// duplicates finds a job whose work was done again.
func duplicates(s *subject) iter.Seq[finding] {
	if !s.Header.Once {
		return none
	}
	works := slices.Collect(s.succeeded(history.Work))
	if len(works) > 1 {
		return one(func() (string, []Event) {
			return fmt.Sprintf("%s did the work of %s when %s had done it too", s.who(works[1]), s.lock(), s.who(works[0])),
				[]Event{s.returned(works[0]), s.returned(works[1])}
		})
	}
	// One whose outcome nobody learnt shows only in the count.
	for read := range s.succeeded(history.Read) {
		if times, ok := read.Value.Int(); ok && times > 1 {
			return one(func() (string, []Event) {
				return fmt.Sprintf("the work of %s was done %d times", s.lock(), times), []Event{s.returned(read)}
			})
		}
	}
	return none
}

// misses finds a job that ends with a count of none. A run that was cut short may simply not have got to it.
func misses(s *subject) iter.Seq[finding] {
	if !s.Header.Once || len(s.ops) == 0 {
		return none
	}
	last := &s.ops[len(s.ops)-1]
	if times, ok := last.Value.Int(); last.F != history.Read || last.Outcome != history.OK || !ok || times != 0 || s.doubted() {
		return none
	}
	if slices.ContainsFunc(s.ops, func(op history.Op) bool {
		return op.F == history.Work && op.Outcome == history.OK && op.Return >= last.Call
	}) {
		return none // it was counted too soon
	}
	return one(func() (string, []Event) {
		witness := []Event{s.returned(last)}
		for i := 0; i < len(s.ops) && len(witness) <= maxBlockers; i++ {
			if op := &s.ops[i]; op.F == history.Acquire || op.F == history.Record {
				witness = append(witness, s.returned(op))
			}
		}
		return fmt.Sprintf("nobody did the work of %s", s.lock()), witness
	})
}

func (s *scope) doubted() bool { return len(s.Notes(history.Doubt)) > 0 }
