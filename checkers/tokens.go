package checkers

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/chaoslock/chaoslock/checkers/history"
)

func tokensOutOfOrder(s *subject) iter.Seq[finding] {
	wrong := func(earlier, later *history.Op) bool {
		// Holds that can stand together may share a token.
		apart := s.policy.permits == 1 && s.policy.excludes(s.claim(earlier), s.claim(later))
		return later.Token < earlier.Token || later.Token == earlier.Token && apart
	}
	return s.tokenRegressions(history.Acquire, wrong, "%s was granted token %d after %s had been granted token %d")
}

func staleWrites(s *subject) iter.Seq[finding] {
	wrong := func(earlier, later *history.Op) bool { return later.Token < earlier.Token }
	return s.tokenRegressions(history.Write, wrong, "the resource took a write from %s under token %d, after one from %s under token %d")
}

// tokenRegressions compares each operation's token with the highest of those that returned before it was called.
func (s *subject) tokenRegressions(f history.Func, wrong func(earlier, later *history.Op) bool, format string) iter.Seq[finding] {
	return func(yield func(finding) bool) {
		var byCall []*history.Op
		for op := range s.succeeded(f) {
			if op.Token != history.None {
				byCall = append(byCall, op)
			}
		}
		byReturn := slices.SortedFunc(slices.Values(byCall), func(a, b *history.Op) int { return cmp.Compare(a.Return, b.Return) })
		var highest *history.Op
		for _, op := range byCall {
			for ; byReturn[0].Return < op.Call; byReturn = byReturn[1:] {
				if highest == nil || byReturn[0].Token > highest.Token {
					highest = byReturn[0]
				}
			}
			if earlier := highest; earlier != nil && wrong(earlier, op) && !yield(func() (string, []Event) {
				return fmt.Sprintf(format, s.who(op), op.Token, s.who(earlier), earlier.Token),
					[]Event{s.returned(earlier), s.called(op), s.returned(op)}
			}) {
				return
			}
		}
	}
}

// succeeded yields the operations of one function that took effect, in order of their calls.
func (s *subject) succeeded(f history.Func) iter.Seq[*history.Op] {
	return func(yield func(*history.Op) bool) {
		for i := range s.ops {
			if op := &s.ops[i]; op.F == f && op.Outcome == history.OK && !yield(op) {
				return
			}
		}
	}
}
