package history

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// edn splits EDN into forms, without building them. The library for it gives no line numbers.
type edn []byte

func isBlank(c byte) bool { return c <= ' ' || c == ',' }

func endsAtom(c byte) bool {
	return isBlank(c) || c == '"' || c == ';' || c == '(' || c == ')' || c == '[' || c == ']' || c == '{' || c == '}'
}

func closerOf(c byte) byte {
	switch c {
	case '(':
		return ')'
	case '[':
		return ']'
	case '{':
		return '}'
	}
	return 0
}

func (e *edn) skipBlanks() {
	rest := *e
	for len(rest) > 0 && (isBlank(rest[0]) || rest[0] == ';') {
		if rest[0] == ';' {
			_, rest, _ = bytes.Cut(rest, []byte("\n"))
		} else {
			rest = rest[1:]
		}
	}
	*e = rest
}

// more reports whether a form comes next, rather than a closing bracket or the end.
func (e *edn) more() bool {
	e.skipBlanks()
	return len(*e) > 0 && (*e)[0] != ')' && (*e)[0] != ']' && (*e)[0] != '}'
}

// form returns the next form, less any tag, or nil for one that #_ discards. Input that ends within it gives io.ErrUnexpectedEOF.
func (e *edn) form(depth int) (edn, error) {
	if !e.more() {
		if len(*e) == 0 {
			return nil, io.ErrUnexpectedEOF
		}
		return nil, fmt.Errorf("a stray %q", (*e)[0])
	}
	if depth > maxNesting {
		return nil, fmt.Errorf("nested more than %d deep", maxNesting)
	}
	start := *e
	var err error
	switch c := start[0]; {
	case c == '"':
		err = e.skipString()
	case closerOf(c) != 0:
		*e = start[1:]
		for err == nil && e.more() {
			_, err = e.form(depth + 1)
		}
		if err == nil {
			err = e.close(closerOf(c))
		}
	case bytes.HasPrefix(start, setOpener):
		*e = start[1:]
		_, err = e.form(depth)
	case bytes.HasPrefix(start, []byte("#_")):
		*e = start[2:]
		_, err = e.form(depth + 1)
		return nil, err
	default:
		n := 1
		if c == '\\' { // a character, which may be a bracket
			n = min(2, len(start))
		}
		for n < len(start) && !endsAtom(start[n]) {
			n++
		}
		if *e = start[n:]; c == '#' && !bytes.HasPrefix(start, []byte("##")) {
			return e.form(depth + 1)
		}
	}
	return start[:len(start)-len(*e)], err
}

var setOpener = []byte("#{")

func (e *edn) skipString() error {
	for i := 1; i < len(*e); i++ {
		switch (*e)[i] {
		case '\\':
			i++
		case '"':
			*e = (*e)[i+1:]
			return nil
		}
	}
	return io.ErrUnexpectedEOF
}

func (e *edn) close(closer byte) error {
	if len(*e) == 0 {
		return io.ErrUnexpectedEOF
	} else if (*e)[0] != closer {
		return fmt.Errorf("a %q where a %q is due", (*e)[0], closer)
	}
	*e = (*e)[1:]
	return nil
}

// items appends the forms inside a collection that form has returned.
func (e edn) items(to []edn) []edn {
	for e = e[1:]; e.more(); {
		if item, _ := e.form(0); item != nil { // form has already passed over it without error
			to = append(to, item)
		}
	}
	return to
}

// pair returns the two items of a vector or list that has exactly two.
func (e edn) pair() (first, second edn, ok bool) {
	if len(e) == 0 || e[0] != '[' && e[0] != '(' {
		return nil, nil, false
	}
	items := e.items(make([]edn, 0, 2))
	if len(items) != 2 {
		return nil, nil, false
	}
	return items[0], items[1], true
}

// ednOps yields the maps of a history that is a vector, a list, or just one map after another.
func ednOps(text []byte, yield func(jepsenOp) error) error {
	rest, counted, line := edn(text), 0, 1
	locate := func() {
		rest.skipBlanks()
		at := len(text) - len(rest)
		line, counted = line+bytes.Count(text[counted:at], []byte("\n")), at
	}
	var closer byte
	if rest.more() && rest[0] != '{' && closerOf(rest[0]) != 0 {
		closer, rest = closerOf(rest[0]), rest[1:]
	}
	var fields []edn
	for rest.more() {
		locate()
		form, err := rest.form(0)
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF) && swallowsOps(text[counted:]):
			err = errors.New("a bracket or a string that opens here is never closed")
		case err != nil:
		case form == nil:
			continue
		case len(form) > maxLine:
			err = errLongOperation
		case form[0] != '{':
			err = fmt.Errorf("an operation must be a map, and this is %.30q", form)
		default:
			fields = form.items(fields[:0])
			err = yieldMap(fields, line, yield)
		}
		if err != nil {
			return &LineError{line, err}
		}
	}
	if closer != 0 {
		if err := rest.close(closer); err != nil {
			return &LineError{line + 1, err}
		}
	}
	if locate(); len(rest) > 0 {
		return &LineError{line, fmt.Errorf("%.20q follows the end of the history", rest)}
	}
	return nil
}

// swallowsOps tells a form that is never closed from one that a crash cut short: more operations come after it.
func swallowsOps(form []byte) bool { return bytes.Count(form, []byte(":process ")) > 1 }

func yieldMap(fields []edn, line int, yield func(jepsenOp) error) error {
	if len(fields)%2 != 0 {
		return errors.New("the map has a key with no value")
	}
	op := jepsenOp{line: line}
	for i := 0; i < len(fields); i += 2 {
		if field := find(fieldNames[:], fields[i].name()); field >= 0 {
			op.fields[field] = fields[i+1]
		}
	}
	return yield(op)
}

// name is a keyword or a string without its marks, and nil for nil.
func (e edn) name() []byte {
	switch {
	case len(e) == 0 || string(e) == "nil":
		return nil
	case e[0] == '"':
		return e[1 : len(e)-1]
	}
	return bytes.TrimPrefix(e, []byte(":"))
}
