package history

import (
	"cmp"
	"fmt"
	"slices"
)

// LineError is a line that cannot be part of a history.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

// half is a client's event: one end of an Op.
type half struct {
	time, token, validUntil int64
	value, old              Value
	line, process, key      int32
	f                       Func
	typ                     Type
}

const noKey = -1

// names numbers strings in order of first appearance.
type names struct {
	ids  map[string]int32
	list []string
}

func (n *names) id(name []byte) int32 {
	id, ok := n.ids[string(name)]
	if !ok {
		if n.ids == nil {
			n.ids = map[string]int32{}
		}
		id = int32(len(n.list))
		n.list = append(n.list, string(name))
		n.ids[n.list[id]] = id
	}
	return id
}

// builder collects events in any order, and pairs them into a History.
type builder struct {
	header                  Header
	halves                  []half
	nemesis                 []Nemesis
	processes, keys, values names
}

func (b *builder) integer(n int64, text []byte) Value {
	if Value(n) >= lowestInt {
		return Value(n)
	}
	return b.opaque(text)
}

func (b *builder) opaque(text []byte) Value { return Nil + 1 + Value(b.values.id(text)) }

func (b *builder) finish() (*History, error) {
	slices.SortStableFunc(b.halves, func(x, y half) int { return cmp.Compare(x.time, y.time) })
	slices.SortStableFunc(b.nemesis, func(x, y Nemesis) int { return cmp.Compare(x.Time, y.Time) })

	ops := make([]Op, 0, len(b.halves)/2)
	inFlight := slices.Repeat([]int{-1}, len(b.processes.list))
	for _, e := range b.halves {
		at := inFlight[e.process]
		switch {
		case e.f.instant():
			op := b.begin(e)
			op.Return, op.ReturnLine, op.Outcome = e.time, e.line, OK
			ops = append(ops, op)
		case e.typ == Invoke && at >= 0:
			return nil, b.errorAt(e, "invokes %s while its %s on line %d is in flight", e.f, ops[at].F, ops[at].CallLine)
		case e.typ == Invoke:
			inFlight[e.process] = len(ops)
			ops = append(ops, b.begin(e))
		case at < 0:
			return nil, b.errorAt(e, "completes a %s that it did not invoke", e.f)
		case e.f != ops[at].F || e.key != noKey && e.key != ops[at].Key:
			return nil, b.errorAt(e, "completes something other than the %s that it invoked on line %d", ops[at].F, ops[at].CallLine)
		default:
			complete(&ops[at], e)
			inFlight[e.process] = -1
		}
	}
	return &History{
		Header: b.header, Ops: ops, Nemesis: b.nemesis,
		Processes: b.processes.list, Keys: b.keys.list, values: b.values.list,
	}, nil
}

func (b *builder) begin(e half) Op {
	if e.key == noKey {
		e.key = b.keys.id(nil)
	}
	return Op{
		Call: e.time, Return: Never, Token: e.token, ValidUntil: None, Value: e.value, Old: e.old,
		CallLine: e.line, Process: e.process, Key: e.key, F: e.f, Outcome: Info,
	}
}

func complete(op *Op, e half) {
	op.Return, op.ReturnLine, op.Outcome, op.ValidUntil = e.time, e.line, e.typ, e.validUntil
	if e.token != None {
		op.Token = e.token
	}
	if op.F == Read {
		op.Value = e.value
	}
}

func (b *builder) errorAt(e half, format string, args ...any) error {
	return &LineError{int(e.line), fmt.Errorf("process %q %s", b.processes.list[e.process], fmt.Sprintf(format, args...))}
}
