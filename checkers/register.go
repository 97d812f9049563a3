package checkers

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/anishathalye/porcupine"

	"github.com/chaoslock/chaoslock/checkers/history"
	"github.com/chaoslock/chaoslock/checkers/internal/regsearch"
)

// isRegisterOp leaves out a read with no answer, which shows nothing.
func isRegisterOp(op *history.Op) bool {
	return op.Outcome == history.OK && op.F == history.Read || op.Outcome != history.Fail && (op.F == history.Write || op.F == history.CAS)
}

// registerModel is one value, nil at first, with read, write and compare-and-set.
func registerModel(s *subject) (porcupine.Model, []porcupine.Operation) {
	return porcupine.Model{
		Init: func() any { return history.Nil },
		Hash: func(state any) uint64 { return uint64(state.(history.Value)) },
		Step: func(state, input, _ any) (bool, any) {
			switch op, value := input.(*history.Op), state.(history.Value); {
			case op.F == history.Read:
				return op.Value == value, state
			case op.F == history.Write || op.Old == value:
				return true, op.Value
			default:
				return op.Outcome == history.Info, state
			}
		},
	}, s.operations(isRegisterOp)
}

func decideRegister(s *subject) iter.Seq[finding] {
	var ops []*history.Op
	for i := range s.ops {
		if isRegisterOp(&s.ops[i]) {
			ops = append(ops, &s.ops[i])
		}
	}
	// The searches go by the order of calls, and settle has moved those in a transaction.
	if byCall := func(a, b *history.Op) int { return cmp.Compare(a.Call, b.Call) }; !slices.IsSortedFunc(ops, byCall) {
		slices.SortStableFunc(ops, byCall)
	}
	if versions, unique := findVersions(ops); unique {
		return one(s.decideVersions(versions, ops))
	}
	search, ok := regsearch.New(ops, &s.stopped)
	if !ok {
		return byDefinition(s)
	}
	stuck, context := search.Run()
	if stuck == nil {
		return none
	}
	return one(s.impossible(stuck, "in no order of the operations can it have held that then", context...))
}

// observed is the value that a read or a cas found.
func observed(op *history.Op) history.Value {
	if op.F == history.CAS {
		return op.Old
	}
	return op.Value
}

// impossible words a read or cas that cannot have found what it did.
func (s *subject) impossible(op *history.Op, but string, context ...*history.Op) finding {
	return func() (string, []Event) {
		witness := s.whole(op)
		for _, other := range context {
			if other != nil {
				witness = append(witness, s.whole(other)...)
			}
		}
		register := "the register"
		if s.key != "" {
			register = s.lock()
		}
		return fmt.Sprintf("the %s by %s found %s in %s, but %s", op.F, s.who(op), s.value(observed(op)), register, but), witness
	}
}
