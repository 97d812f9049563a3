package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// moment is an event's place in the order of time.
type moment struct {
	time           int64
	process, index int32
}

func (b *builder) finish() (*History, error) {
	h := &History{Header: b.header, Nemesis: b.nemesis, Timed: b.clock != untimed}
	var order []moment // nil while the order of the lines will do
	if b.disorder && !b.shuffled {
		order = b.moments()
		slices.SortFunc(order, func(x, y moment) int { return cmp.Or(cmp.Compare(x.time, y.time), cmp.Compare(x.index, y.index)) })
	}
	var err error
	if !b.shuffled {
		h.Ops, err = b.pair(order)
	}
	// Sorting logs as text leaves the times in order, and shuffles the events that one process has at one time.
	if b.shuffled || err != nil && h.Timed {
		if order, err = b.untie(); err == nil {
			h.Ops, err = b.pair(order)
		}
	}
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(h.Nemesis, func(x, y Nemesis) int { return cmp.Compare(x.Time, y.Time) })
	if b.clock == dated && len(h.Ops) > 0 {
		h.Origin = time.Unix(0, h.Ops[0].Call).UTC()
		h.shift(-h.Ops[0].Call)
	}
	if names := b.ignored.list; len(names) > 0 {
		b.warn(fmt.Sprintf("no check knows f = %.200s, so those operations were ignored", strings.Join(names, ", ")))
	}
	h.Processes, h.Keys, h.values, h.Warnings = b.processes.list, b.keys.list, b.values.list, b.warnings
	return h, nil
}

func (b *builder) moments() []moment {
	order := make([]moment, b.halves.n)
	for i := range order {
		e := b.halves.at(int32(i))
		order[i] = moment{e.time, e.process, int32(i)}
	}
	return order
}

func (h *History) shift(by int64) {
	for i := range h.Ops {
		op := &h.Ops[i]
		op.Call += by
		if op.Return != Never {
			op.Return += by
		}
		if op.ValidUntil != None {
			op.ValidUntil += by
		}
	}
	for i := range h.Nemesis {
		h.Nemesis[i].Time += by
	}
}

func (b *builder) pair(order []moment) ([]Op, error) {
	ops := make([]Op, 0, b.halves.n/2+len(b.processes.list))
	inFlight := slices.Repeat([]int{-1}, len(b.processes.list))
	for i := range int32(b.halves.n) {
		if order != nil {
			i = order[i].index
		}
		e := b.halves.at(i)
		at := inFlight[e.process]
		switch {
		case e.f.instant():
			ops = append(ops, begin(e))
			complete(&ops[len(ops)-1], e)
			ops[len(ops)-1].Outcome = OK
		case e.typ == Invoke && at >= 0:
			return nil, b.errorAt(e, fmt.Sprintf("invokes %s while its %s on line %d is in flight", e.f, ops[at].F, ops[at].CallLine))
		case e.typ == Invoke:
			inFlight[e.process] = len(ops)
			ops = append(ops, begin(e))
		case at < 0 && e.f == Other: // a remark, as Jepsen's own processes make
		case at < 0:
			return nil, b.errorAt(e, fmt.Sprintf("completes an operation (%s) that it has not invoked", e.f))
		case !e.completes(ops[at].F, ops[at].Key):
			return nil, b.errorAt(e, fmt.Sprintf("completes another f or key than it invoked on line %d", ops[at].CallLine))
		default:
			complete(&ops[at], e)
			inFlight[e.process] = -1
		}
	}
	for i := range ops {
		if ops[i].Key == noKey {
			ops[i].Key = b.keys.id([]byte{})
		}
	}
	return ops, nil
}

func (e *half) completes(f Func, key int32) bool {
	return e.typ != Invoke && e.f == f && (e.key == key || e.key == noKey || key == noKey)
}

func begin(e *half) Op {
	return Op{
		Call: e.time, Return: Never, Token: e.token, ValidUntil: None, Value: e.value, Old: e.old,
		CallLine: e.line, Process: e.process, Key: e.key, F: e.f, Outcome: Info, Mode: e.access,
	}
}

func complete(op *Op, e *half) {
	op.Return, op.ReturnLine, op.Outcome, op.ValidUntil = e.time, e.line, e.typ, e.validUntil
	op.Key, op.Mode = max(op.Key, e.key), max(op.Mode, e.access)
	if e.token != None {
		op.Token = e.token
	}
	if op.F == Read || op.F == Write && op.Value == Nil && e.typ == OK {
		op.Value = e.value
	}
}

func (b *builder) errorAt(e *half, text string) error {
	return &LineError{int(e.line), fmt.Errorf("process %q %s", b.processes.list[e.process], text)}
}
