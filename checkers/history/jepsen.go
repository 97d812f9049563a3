package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
)

// jepsenOp is an event from Jepsen's EDN or its log. Its :time is not used: the order of the lines is what Jepsen checks.
type jepsenOp struct {
	line   int
	fields [len(fieldNames)]edn
	// unterminated says that the file ends with its value, a number.
	unterminated bool
}

// errDecided ends a look ahead.
var errDecided = errors.New("decided")

func (b *builder) readJepsen(ctx context.Context, in io.Reader, ops func([]byte, func(jepsenOp) error) error) error {
	text, err := io.ReadAll(io.LimitReader(in, maxJepsenSize+1))
	if err != nil {
		return err
	} else if len(text) > maxJepsenSize {
		return fmt.Errorf("EDN or a Jepsen log may be at most %d MiB, once unzipped; JSON Lines may be longer", maxJepsenSize>>20)
	}
	if !bytes.Contains(text, []byte("\n")) { // lines end in CR alone, and a comment would swallow them all
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	// jepsen.independent wraps each value as [key value]. The first call of anything but a write shows whether it was used.
	keyed := false
	_ = ops(text, func(op jepsenOp) error { // an error comes again below
		_, second, isPair := op.fields[fieldValue].pair()
		switch f := string(op.fields[fieldF].name()); {
		case string(op.fields[fieldType].name()) != "invoke":
			return nil
		case f == "read":
			keyed = isPair && second.name() == nil
		case f == "cas":
			_, _, keyed = second.pair()
		case f == "acquire" || f == "release":
			keyed = isPair
		default:
			return nil
		}
		return errDecided
	})

	err = ops(text, func(op jepsenOp) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if op.unterminated {
			b.warn(fmt.Sprintf("line %d has no end, so a crash may have cut its value short", op.line))
		}
		return b.addJepsen(op, keyed)
	})
	if cut, ok := errors.AsType[*LineError](err); ok && errors.Is(err, io.ErrUnexpectedEOF) {
		b.cutShort(cut.Line)
		return nil
	}
	return err
}

func (b *builder) addJepsen(op jepsenOp, keyed bool) (err error) {
	r, fields := newRecord(op.line), &op.fields
	r.process, r.typ, r.f = fields[fieldProcess].name(), fields[fieldType].name(), fields[fieldF].name()
	r.key, r.mode = fields[fieldKey].name(), fields[fieldMode].name()
	if isNemesis(r.process) {
		return nil
	}
	if err := b.resolve(&r); err != nil {
		return err
	}
	if token := fields[fieldToken].name(); token != nil {
		if r.token, err = strconv.ParseInt(string(token), 10, 64); err != nil {
			return fmt.Errorf("the token %.40s is not a whole number", token)
		}
	}
	value := fields[fieldValue]
	if key, inner, ok := value.pair(); keyed && ok {
		r.key, value = key.name(), inner
	}
	switch {
	case r.half.f == Read || r.half.f == Write:
		r.value = b.ednValue(value)
	case r.half.f == CAS && r.half.typ == Invoke:
		old, next, ok := value.pair()
		if !ok {
			return errCASValue
		}
		r.old, r.value = b.ednValue(old), b.ednValue(next)
	}
	return b.add(&r)
}

func (b *builder) ednValue(form edn) Value {
	if form.name() == nil {
		return Nil
	}
	if n, err := strconv.ParseInt(string(bytes.TrimSuffix(form, []byte("N"))), 10, 64); err == nil {
		return b.integer(n)
	}
	return b.opaque(form.canonical())
}

// canonical writes equal collections alike, whatever their spacing, and a map or a set whatever its order.
func (e edn) canonical() []byte {
	isSet := bytes.HasPrefix(e, setOpener)
	if isSet {
		e = e[1:]
	} else if closerOf(e[0]) == 0 {
		return e
	}
	var parts [][]byte
	for i, item := range e.items(nil) {
		if e[0] == '{' && !isSet && i%2 == 1 {
			parts[i/2] = slices.Concat(parts[i/2], []byte(" "), item.canonical())
		} else {
			parts = append(parts, item.canonical())
		}
	}
	if e[0] == '{' {
		slices.SortFunc(parts, bytes.Compare)
		if isSet {
			return fmt.Appendf(nil, "#{%s}", bytes.Join(parts, []byte(" ")))
		}
		return fmt.Appendf(nil, "{%s}", bytes.Join(parts, []byte(", ")))
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(parts, []byte(" ")))
}
