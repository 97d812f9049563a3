package checkers

import (
	"fmt"
	"iter"

	"github.com/anishathalye/porcupine"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// The mutex's state is the function that it can take next.
const (
	free = history.Acquire
	held = history.Release
)

func opposite(f history.Func) history.Func { return free + held - f }

func isMutexOp(op *history.Op) bool {
	return op.Outcome != history.Fail && (op.F == history.Acquire || op.F == history.Release)
}

// mutexModel is Knossos's: acquires and releases take turns, whoever sends them.
func mutexModel(s *subject) (porcupine.Model, []porcupine.Operation) {
	return porcupine.Model{
		Init: func() any { return free },
		Hash: func(state any) uint64 { return uint64(state.(history.Func)) },
		Step: func(state, input, _ any) (bool, any) {
			if op := input.(*history.Op); op.F != state {
				return op.Outcome == history.Info, state
			}
			return true, opposite(state.(history.Func))
		},
	}, s.operations(isMutexOp)
}

// operations gives Porcupine the operations that keep picks, each as its own input.
func (s *subject) operations(keep func(*history.Op) bool) []porcupine.Operation {
	var ops []porcupine.Operation
	for i := range s.ops {
		if op := &s.ops[i]; keep(op) {
			ops = append(ops, porcupine.Operation{Input: op, Call: op.Call, Return: settled(op)})
		}
	}
	return ops
}

// decideMutex puts off each operation until it returns. If one of the other kind must go first, it takes the one that is due
// soonest, so an unknown one last. Operations of one kind are interchangeable, so no other choice can do better.
func decideMutex(s *subject) iter.Seq[finding] {
	m := mutexRun{state: free}
	for i := range s.ops {
		if op := &s.ops[i]; isMutexOp(op) {
			if stuck := m.settle(op.Call); stuck != nil {
				return one(s.describeMutex(&m, stuck))
			}
			m.pending[op.F].push(settled(op), op)
		}
	}
	if stuck := m.settle(history.Never); stuck != nil {
		return one(s.describeMutex(&m, stuck))
	}
	return none
}

type mutexRun struct {
	state   history.Func
	pending [max(free, held) + 1]minHeap[*history.Op]
	// last and beforeLast are the latest operations to be given their turn.
	last, beforeLast *history.Op
}

// settle gives a turn to each operation that returns before now, and returns the first that cannot have one.
func (m *mutexRun) settle(now int64) *history.Op {
	for {
		due, f := now, m.state
		for _, kind := range []history.Func{m.state, opposite(m.state)} {
			if p := m.pending[kind]; len(p) > 0 && p[0].at < due {
				due, f = p[0].at, kind
			}
		}
		switch {
		case due == now:
			return nil
		case len(m.pending[m.state]) == 0:
			return m.pending[f][0].item
		}
		m.beforeLast, m.last, m.state = m.last, m.pending[m.state].pop(), opposite(m.state)
	}
}

func (s *subject) describeMutex(m *mutexRun, stuck *history.Op) finding {
	return func() (string, []Event) {
		if m.last == nil {
			return fmt.Sprintf("%s released %s before anyone had acquired it", s.who(stuck), s.lock()), s.whole(stuck)
		}
		witness := append(s.whole(m.last), s.whole(stuck)...)
		if m.beforeLast != nil {
			witness = append(witness, s.returned(m.beforeLast))
		}
		return fmt.Sprintf("%s and %s both %sd %s, and no %s is left to come between them",
			s.who(m.last), s.who(stuck), stuck.F, s.lock(), opposite(stuck.F)), witness
	}
}
