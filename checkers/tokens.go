package checkers

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/chaoslock/chaoslock/checkers/history"
)

func tokensOutOfOrder(s *subject) iter.Seq[finding] {
	fresh := s.freshGrants()
	wrong := func(earlier, later *history.Op) bool {
		// Holds that can stand together may share a token.
		apart := s.policy.permits == 1 && (s.policy.excludes(s.claim(earlier), s.claim(later)) || fresh[later])
		return later.Token < earlier.Token || later.Token == earlier.Token && apart
	}
	var grants []tokened
	for i := range s.holds {
		h := &s.holds[i]
		if h.token() == history.None {
			continue
		}
		// A lease that cannot have run out when its grant arrives is newer than all that have been answered, however early it was asked for.
		if grants = append(grants, tokened{h.acquire, h.acquire.Call}); s.leased && h.expires > h.start() && s.policy.permits == 1 && !isShared(h.acquire) {
			grants[len(grants)-1].since = h.start() - 2*int64(s.Skew)
		}
	}
	return s.tokenRegressions(grants, wrong, "%s was granted token %d after %s had been granted token %d")
}

// freshGrants are, under a reentrant model, the exclusive grants with a token to a process that certainly held nothing.
func (s *subject) freshGrants() map[*history.Op]bool {
	if !s.policy.reentrant {
		return nil
	}
	fresh, heldUntil := map[*history.Op]bool{}, map[int32]int64{}
	for i := range s.holds {
		h := &s.holds[i]
		before, seen := heldUntil[h.process()]
		if h.token() != history.None && !isShared(h.acquire) && seen && before <= h.acquire.Call {
			fresh[h.acquire] = true
		}
		if heldUntil[h.process()] = history.Never; h.isReleased() {
			heldUntil[h.process()] = max(before, h.release.Return)
		}
	}
	return fresh
}

func staleWrites(s *subject) iter.Seq[finding] {
	var writes []tokened
	for op := range s.succeeded(history.Write) {
		if op.Token != history.None {
			writes = append(writes, tokened{op, op.Call})
		}
	}
	wrong := func(earlier, later *history.Op) bool { return later.Token < earlier.Token }
	return s.tokenRegressions(writes, wrong, "the resource took a write from %s under token %d, after one from %s under token %d")
}

// tokened is an operation with a token. It comes after all that had returned by the time since.
type tokened struct {
	*history.Op
	since int64
}

// tokenRegressions compares each operation's token with the highest of those that it comes after.
func (s *subject) tokenRegressions(ops []tokened, wrong func(earlier, later *history.Op) bool, format string) iter.Seq[finding] {
	return func(yield func(finding) bool) {
		byReturn := slices.Clone(ops)
		slices.SortFunc(byReturn, func(a, b tokened) int { return cmp.Compare(a.Return, b.Return) })
		slices.SortFunc(ops, func(a, b tokened) int {
			return cmp.Or(cmp.Compare(a.since, b.since), cmp.Compare(a.CallLine, b.CallLine))
		})
		var highest *history.Op
		for _, t := range ops {
			for ; byReturn[0].Return < t.since; byReturn = byReturn[1:] {
				if highest == nil || byReturn[0].Token > highest.Token {
					highest = byReturn[0].Op
				}
			}
			if op, earlier := t.Op, highest; earlier != nil && wrong(earlier, op) && !yield(func() (string, []Event) {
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
