package checkers

import (
	"fmt"
	"iter"
	"slices"

	"github.com/anishathalye/porcupine"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// ownedState is the holds that have the lock, in order, and the last token that was given out.
type ownedState struct {
	live  []int32
	token int64
}

type ownedStep struct {
	f    history.Func
	hold int32
	// optional steps may also have no effect.
	optional bool
}

// ownedModel defines every lock whose holds have owners. Expiry is a release that nobody sent.
// Where holds expire a release's ok proves nothing, since many locks answer ok for a hold that has run out.
func ownedModel(s *subject) (porcupine.Model, []porcupine.Operation) {
	var ops []porcupine.Operation
	for i := range s.ops {
		if op := &s.ops[i]; op.Outcome != history.Fail && slices.Contains(lockFuncs, op.F) {
			step := ownedStep{op.F, s.holdOf[i], op.Outcome == history.Info || op.F == history.Release && s.expiring}
			ops = append(ops, porcupine.Operation{Input: step, Call: op.Call, Return: settled(op)})
		}
	}
	for i, h := range s.holds {
		if h.expires != history.Never && (!h.isReleased() || h.expires <= h.release.Return) {
			ops = append(ops, porcupine.Operation{Input: ownedStep{history.Release, int32(i), true}, Call: h.expires, Return: history.Never})
		}
	}
	return porcupine.Model{
		Init: func() any { return ownedState{token: history.None} },
		Equal: func(a, b any) bool {
			return a.(ownedState).token == b.(ownedState).token && slices.Equal(a.(ownedState).live, b.(ownedState).live)
		},
		Step: func(state, input, _ any) (bool, any) {
			if next, legal := s.stepOwned(state.(ownedState), input.(ownedStep)); legal {
				return true, next
			}
			return input.(ownedStep).optional, state
		},
	}, ops
}

func (s *subject) stepOwned(state ownedState, step ownedStep) (next ownedState, legal bool) {
	at, live := slices.BinarySearch(state.live, step.hold)
	switch {
	case step.f == history.Extend:
		return state, live
	case step.f == history.Release && live:
		return ownedState{slices.Concat(state.live[:at], state.live[at+1:]), state.token}, true
	case step.f == history.Release:
		return state, false
	}
	rivals := 0
	for _, other := range state.live {
		if s.policy.excludes(s.claim(s.holds[other].acquire), s.claim(s.holds[step.hold].acquire)) {
			rivals++
		}
	}
	next, legal = ownedState{slices.Concat(state.live[:at], []int32{step.hold}, state.live[at:]), state.token}, rivals < s.policy.permits
	if token := s.holds[step.hold].token(); s.model.fenced && token != history.None {
		next.token, legal = token, legal && token > state.token
	}
	return next, legal
}

func (h *hold) token() int64 {
	if !h.granted() {
		return history.None
	}
	return h.acquire.Token
}

// decideOwned shrinks each hold to the least that the store must have kept it for, and looks for one with no room.
func decideOwned(s *subject) iter.Seq[finding] {
	return func(yield func(finding) bool) {
		legal := true
		for i := range s.ops {
			op := &s.ops[i]
			if op.Outcome == history.OK && s.holdOf[i] == noHold && (op.F == history.Extend || op.F == history.Release && !s.expiring) {
				if legal = false; !yield(s.describeOrphan(i)) {
					return
				}
			}
		}
		zones := make([]zone, 0, len(s.holds))
		for i := range s.holds {
			if h := &s.holds[i]; h.taken != history.Never {
				zones = append(zones, s.zone(i, h.taken, h.freed))
			}
		}
		for f := range s.clashes(sortZones(zones), describeDoubleGrant) {
			if legal = false; !yield(f) {
				return
			}
		}
		if legal && s.model.fenced {
			one(s.tokensAgainstOrder(zones))(yield)
		}
	}
}

func (s *subject) describeOrphan(i int) finding {
	return func() (string, []Event) {
		op := &s.ops[i]
		witness := s.whole(op)
		for j := i - 1; j >= 0; j-- {
			if earlier := &s.ops[j]; earlier.Process == op.Process && slices.Contains(lockFuncs, earlier.F) {
				witness = append(witness, s.returned(earlier))
				break
			}
		}
		message := fmt.Sprintf("%s did not hold %s, and yet its %s succeeded", s.who(op), s.lock(), op.F)
		if op.F == history.Release && s.Header.Model == "" {
			message += " (if anyone may release, give --model mutex)"
		}
		return message, witness
	}
}

func describeDoubleGrant(c clash) (string, []Event) {
	why := "had not released it"
	switch {
	case len(c.blockers) > 1:
		why = "between them still had it"
	case c.blockers[0].expires != history.Never:
		why += " and its lease could not have run out"
	case c.blockers[0].isReleased() && c.blockers[0].release != c.blockers[0].last:
		why = "still had it, as its later release shows"
	}
	message := fmt.Sprintf("the store granted %s to %s when %s %s", c.lock(), c.who(c.late.acquire), c.holders(), why)
	if c.Timed && (c.Header.Model == "" || !c.model.neverExpires) && !c.leased {
		message += " (if the lock has a lease, give --lease)"
	}
	return message, c.witness(append(c.tenure(c.late), c.called(c.late.acquire)), c.tenure)
}

// tenure is the events that show for how long the store must have kept h.
func (s *subject) tenure(h *hold) []Event {
	events := []Event{s.returned(h.acquire)}
	if h.vouch != h.acquire || h.expires != history.Never {
		events = append(events, s.whole(h.vouch)...)
	}
	if h.release != nil && h.release.Call == h.freed {
		if events = append(events, s.called(h.release)); !h.granted() {
			events = append(events, s.returned(h.release))
		}
	}
	return events
}
