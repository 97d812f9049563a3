package checkers

import (
	"fmt"
	"iter"

	"github.com/anishathalye/porcupine"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// leaseStep is an input of the lease model. Its state is the *hold that has the lock, or nil.
type leaseStep struct {
	f    history.Func
	hold *hold
}

// leaseModel is a mutex whose hold may also end once its lease could have run out. Running out is a release that nobody sent.
func leaseModel() porcupine.Model {
	return porcupine.Model{
		Init: func() any { return (*hold)(nil) },
		Step: func(state, input, _ any) (bool, any) {
			holder, step := state.(*hold), input.(leaseStep)
			switch {
			case step.f == history.Acquire:
				return holder == nil, step.hold
			case step.f == history.Extend:
				return holder == step.hold, holder
			case holder == step.hold:
				return true, (*hold)(nil)
			default: // many locks answer ok to the release of a hold that has run out
				return true, holder
			}
		},
	}
}

// leaseLinearizable asks Porcupine whether the holds fit the lease model.
func leaseLinearizable(holds ...*hold) bool {
	var ops []porcupine.Operation
	for _, h := range holds {
		add := func(f history.Func, call, ret int64) {
			ops = append(ops, porcupine.Operation{Input: leaseStep{f, h}, Call: call, Return: ret})
		}
		add(history.Acquire, h.acquire.Call, h.acquire.Return)
		if h.vouch != h.acquire {
			add(history.Extend, h.vouch.Call, h.vouch.Return)
		}
		if h.release != nil {
			add(history.Release, h.release.Call, settled(h.release))
		}
		if h.expires != history.Never {
			add(history.Release, h.expires, history.Never)
		}
	}
	return porcupine.CheckOperations(leaseModel(), ops)
}

// settled is the latest that op can take effect.
func settled(op *history.Op) int64 {
	if op.Outcome == history.Info {
		return history.Never
	}
	return op.Return
}

// freed is the earliest that the store can have ended h.
func (h *hold) freed() int64 {
	if h.release == nil {
		return h.expires
	}
	return min(h.expires, h.release.Call)
}

// notLinearizable narrows the search to pairs of holds, which is exact for this model, and has Porcupine judge the pair.
func notLinearizable(s *subject) iter.Seq[finding] {
	return s.clashes((*hold).freed, func(a, b *hold) (string, []Event) {
		if leaseLinearizable(a, b) {
			panic("checkers: the zone check and Porcupine disagree")
		}
		witness := []Event{s.called(a.vouch), s.returned(a.acquire), s.called(b.acquire), s.returned(b.acquire)}
		if a.release != nil {
			witness = append(witness, s.called(a.release))
		}
		return fmt.Sprintf("the store granted %s to %s when %s had not released it and its lease could not have run out",
			s.lock(), s.who(b.acquire), s.who(a.acquire)), witness
	})
}
