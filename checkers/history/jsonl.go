package history

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/valyala/fastjson"
)

const maxLine = 1 << 20

// Parse reads a history in JSON Lines. A line that it cannot use gives a *LineError.
func Parse(r io.Reader) (*History, error) {
	var (
		b      builder
		parser fastjson.Parser
	)
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	for n := 1; lines.Scan(); n++ {
		text := bytes.TrimSpace(lines.Bytes())
		if len(text) == 0 {
			continue
		}
		v, err := parser.ParseBytes(text)
		switch {
		case err != nil:
		case v.Exists("chaoslock"):
			err = b.setHeader(text)
		default:
			err = b.addJSON(v, n)
		}
		if err != nil {
			return nil, &LineError{n, err}
		}
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("reading the history: %w", err)
	}
	return b.finish()
}

func (b *builder) setHeader(text []byte) error {
	if err := json.Unmarshal(text, &b.header); err != nil {
		return fmt.Errorf("the header: %w", err)
	}
	if b.header.Version > Version {
		return fmt.Errorf("the history has format %d, and this chaoslock reads up to %d; upgrade it", b.header.Version, Version)
	}
	return nil
}

func (b *builder) addJSON(v *fastjson.Value, line int) error {
	if !v.Exists("process") {
		return errors.New(`no "process"`)
	}
	process, at := name(v.Get("process")), number(v.Get("time"))
	if at == None {
		at = int64(line)
	}
	if string(process) == nemesis {
		n := Nemesis{Time: at, Line: line, F: string(name(v.Get("f"))), Value: string(name(v.Get("value"))), Degraded: v.GetBool("degraded")}
		if v.Exists("touched") {
			n.Touched = []string{}
			for _, p := range v.GetArray("touched") {
				n.Touched = append(n.Touched, string(name(p)))
			}
		}
		b.nemesis = append(b.nemesis, n)
		return nil
	}
	typ := slices.Index(typeNames[:], string(v.GetStringBytes("type")))
	if typ < 0 {
		return errors.New(`"type" must be invoke, ok, fail or info`)
	}
	e := half{
		time: at, token: number(v.Get("token")), validUntil: number(v.Get("valid_until")),
		value: b.value(v.Get("value")), old: Nil, line: int32(line), process: b.processes.id(process), key: noKey,
		f: Func(max(0, slices.Index(funcNames[:], string(v.GetStringBytes("f"))))), typ: Type(typ),
	}
	if key := v.Get("key"); key != nil {
		e.key = b.keys.id(name(key))
	}
	b.halves = append(b.halves, e)
	return nil
}

func (b *builder) value(v *fastjson.Value) Value {
	if v == nil || v.Type() == fastjson.TypeNull {
		return Nil
	}
	if n, err := v.Int64(); err == nil {
		return b.integer(n, v.MarshalTo(nil))
	}
	return b.opaque(v.MarshalTo(nil))
}

func name(v *fastjson.Value) []byte {
	if v == nil {
		return nil
	}
	if v.Type() == fastjson.TypeString {
		return v.GetStringBytes()
	}
	return v.MarshalTo(nil)
}

func number(v *fastjson.Value) int64 {
	if v == nil {
		return None
	}
	return v.GetInt64()
}
