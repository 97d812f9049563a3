package history

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/valyala/fastjson"
)

// maxTime leaves room to add a lease or a skew to any time. As a date it is in 2116.
const maxTime = 1 << 62

// maxMinHold is a year.
const maxMinHold = 365 * 24 * time.Hour

// The fields of an event, in the order of fieldNames.
const (
	fieldTime = iota
	fieldProcess
	fieldType
	fieldF
	fieldKey
	fieldValue
	fieldToken
	fieldValidUntil
	fieldMode
	fieldTouched
	fieldCutOff
	fieldPaused
	fieldDegraded
	fieldVersion
	fieldFault
	fieldOn
	fieldLasts
	fieldLosesData
)

var fieldNames = [...]string{
	"time", "process", "type", "f", "key", "value", "token", "valid_until", "mode",
	"touched", "cut_off", "paused", "degraded", "chaoslock", "fault", "on", "lasts", "loses_data",
}

// jsonReader holds what is reused from line to line.
type jsonReader struct {
	*builder
	parser fastjson.Parser
	// fields are nil where the line lacks them, or has null.
	fields  [len(fieldNames)]*fastjson.Value
	scratch []byte
}

func (b *builder) readJSON(in io.Reader) error {
	j := &jsonReader{builder: b}
	lines, unterminated := bufio.NewScanner(in), false
	lines.Buffer(make([]byte, bufferSize), maxLine)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		n, line, err := bufio.ScanLines(data, atEOF)
		unterminated = n > 0 && data[n-1] != '\n'
		return n, line, err
	})
	n := 1
	for ; lines.Scan(); n++ {
		if n > maxLines {
			return &LineError{n, fmt.Errorf("a history may have at most %d lines", maxLines)}
		}
		// Files that were joined can have a byte-order mark on any line.
		text := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(text) == 0 {
			continue
		}
		err := j.line(text, n)
		switch {
		case err == nil:
		case lines.Err() != nil: // the line is only what was read before the error
			return lines.Err()
		case unterminated && errors.Is(json.NewDecoder(bytes.NewReader(text)).Decode(&struct{}{}), io.ErrUnexpectedEOF):
			b.cutShort(n)
		default:
			return &LineError{n, err}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return &LineError{n, fmt.Errorf("a line may be at most %d MiB", maxLine>>20)}
	}
	return lines.Err()
}

func (j *jsonReader) line(text []byte, n int) error {
	if text[0] == '[' {
		return errors.New("each line must be one JSON object; `jq -c '.[]'` makes those of an array")
	} else if text[0] != '{' {
		return fmt.Errorf("each line must be one JSON object, and this one begins %.20q", text)
	}
	v, err := j.parser.ParseBytes(text)
	if err != nil {
		// The standard library says it more briefly.
		return fmt.Errorf("not valid JSON: %w", cmp.Or(json.Unmarshal(text, &struct{}{}), err))
	}
	clear(j.fields[:])
	j.scratch = j.scratch[:0]
	v.GetObject().Visit(func(name []byte, v *fastjson.Value) {
		if i := find(fieldNames[:], name); i >= 0 && v.Type() != fastjson.TypeNull {
			j.fields[i] = v
		}
	})
	if j.fields[fieldVersion] != nil && j.fields[fieldProcess] == nil {
		return j.setHeader(text)
	}

	r := newRecord(n)
	r.process, r.typ, r.f, r.key, r.mode = j.name(fieldProcess), j.name(fieldType), j.name(fieldF), j.name(fieldKey), j.name(fieldMode)
	if r.time, r.clock, err = j.time(fieldTime); err != nil {
		return err
	}
	if isNemesis(r.process) {
		return j.addNemesis(&r)
	}
	if err := cmp.Or(j.resolve(&r), j.setGrant(&r), j.setValue(&r)); err != nil {
		return err
	}
	return j.add(&r)
}

func (j *jsonReader) setHeader(text []byte) error {
	var parsed struct {
		Header
		Lease json.RawMessage `json:"lease"`
	}
	err := json.Unmarshal(text, &parsed)
	header := parsed.Header
	if lease := string(parsed.Lease); strings.HasPrefix(lease, `"`) && err == nil {
		header.Lease, err = time.ParseDuration(strings.Trim(lease, `"`))
	} else if lease != "" && err == nil {
		err = json.Unmarshal(parsed.Lease, &header.Lease)
	}
	misfit, _ := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case header.Version > Version:
		return fmt.Errorf("the history has format %d, and this chaoslock reads up to %d; upgrade it", header.Version, Version)
	case misfit != nil:
		field := cmp.Or(strings.TrimPrefix(misfit.Field, "Header."), "lease")
		return fmt.Errorf("the header's %s cannot be this %s; it is of type %s", field, misfit.Value, misfit.Type.Kind())
	case err != nil:
		return fmt.Errorf("the header: %w", err)
	case min(header.Permits, header.Backlog, header.Threads) < 0 || header.TimeScale < 0:
		return errors.New("the header's permits, backlog, threads and time_scale must not be negative")
	case header.MinHold < 0 || header.MinHold > maxMinHold:
		return fmt.Errorf("the header's min_hold is %v, and must be from 0 to %v", header.MinHold, maxMinHold)
	case j.header.Version != 0 && (header.Run || !reflect.DeepEqual(header, j.header)):
		return errors.New("a second header; check each history by itself")
	}
	j.header = header
	return nil
}

// fixedEvents are the nemesis's words that mean the same in any letter case. Any other is the name of a fault.
var fixedEvents = []string{Effect, Doubt, Void, End, Heal, Clear}

// addNemesis is strict, since a fault that is misread excuses too much or too little.
func (j *jsonReader) addNemesis(r *record) (err error) {
	for _, field := range []int{fieldDegraded, fieldLasts, fieldLosesData} {
		if v := j.fields[field]; v != nil && v.Type() != fastjson.TypeTrue && v.Type() != fastjson.TypeFalse {
			return fmt.Errorf("%s is %.40s; write true or false", fieldNames[field], v)
		}
	}
	var fault int64
	if v := j.fields[fieldFault]; v != nil {
		if fault, err = wholeNumber(v); err != nil {
			return fmt.Errorf("fault is %.40s; write its number, and put its name in f or value", v)
		}
	}
	if err := j.setTime(r); err != nil {
		return err
	}
	n := Nemesis{Time: r.time, Line: int(r.line), F: string(r.f), Value: string(j.name(fieldValue))}
	if i := find(fixedEvents, r.f); i >= 0 {
		n.F = fixedEvents[i]
	}
	n.State = State{j.names(fieldTouched), j.names(fieldCutOff), j.names(fieldPaused), j.fields[fieldDegraded].GetBool(), true}
	for _, names := range [][]string{n.Touched, n.CutOff, n.Paused} {
		slices.Sort(names)
	}
	n.Firing = Firing{int(fault), j.names(fieldOn), j.fields[fieldLasts].GetBool(), j.fields[fieldLosesData].GetBool()}
	j.nemesis = append(j.nemesis, n)
	return nil
}

// names keeps the difference between a list that is absent and one that is empty. One name needs no brackets.
func (j *jsonReader) names(field int) []string {
	v := j.fields[field]
	if v == nil {
		return nil
	} else if v.Type() != fastjson.TypeArray {
		return []string{string(j.text(v))}
	}
	list := []string{}
	for _, p := range v.GetArray() {
		list = append(list, string(j.text(p)))
	}
	return list
}

func (j *jsonReader) setGrant(r *record) (err error) {
	if token := j.fields[fieldToken]; token != nil {
		if r.token, err = wholeNumber(token); err != nil {
			return fmt.Errorf("the token %.40s is not a whole number", token)
		}
	}
	until, clock, err := j.time(fieldValidUntil)
	if err != nil || clock == untimed {
		return err
	}
	if r.validUntil = until; clock != r.clock {
		return errors.New("valid_until needs a time that is written in the same way")
	}
	return nil
}

func (j *jsonReader) setValue(r *record) error {
	v := j.fields[fieldValue]
	switch {
	case r.half.f == Read || r.half.f == Write:
		r.value = j.value(v)
	case r.half.f == CAS && r.half.typ == Invoke:
		pair := v.GetArray()
		if len(pair) != 2 {
			return errCASValue
		}
		r.old, r.value = j.value(pair[0]), j.value(pair[1])
	}
	return nil
}

var errCASValue = errors.New("the value of a cas must be a pair: [old, new]")

func (j *jsonReader) value(v *fastjson.Value) Value {
	if v == nil || v.Type() == fastjson.TypeNull {
		return Nil
	}
	switch v.Type() {
	case fastjson.TypeNumber:
		if n, err := wholeNumber(v); err == nil {
			return j.integer(n)
		}
	case fastjson.TypeString:
		return j.opaque(strconv.AppendQuote(nil, string(v.GetStringBytes())))
	case fastjson.TypeObject, fastjson.TypeArray:
		// Equal objects may list their fields in any order; encoding/json sorts them.
		var tree any
		decoder := json.NewDecoder(bytes.NewReader(v.MarshalTo(nil)))
		if decoder.UseNumber(); decoder.Decode(&tree) == nil {
			text, _ := json.Marshal(tree) // it has just been decoded
			return j.opaque(text)
		}
	}
	return j.opaque(v.MarshalTo(nil))
}

// wholeNumber takes 7, "7" and 7.0 alike.
func wholeNumber(v *fastjson.Value) (int64, error) {
	if v.Type() == fastjson.TypeString {
		return strconv.ParseInt(string(v.GetStringBytes()), 10, 64)
	}
	n, err := v.Int64()
	if err != nil {
		if f, floatErr := v.Float64(); floatErr == nil && f == math.Trunc(f) && math.Abs(f) <= 1<<53 {
			return int64(f), nil
		}
	}
	return n, err
}

func (j *jsonReader) time(field int) (int64, clock, error) {
	v := j.fields[field]
	if v == nil {
		return 0, untimed, nil
	}
	if text := v.GetStringBytes(); len(text) > 10 && text[4] == '-' {
		// RFC 3339 allows a space and small letters; Go's layout does not.
		date, err := time.Parse(time.RFC3339Nano, strings.ToUpper(strings.Replace(string(text), " ", "T", 1)))
		if err == nil && date.Year() >= 1970 && date.Before(time.Unix(0, maxTime)) {
			return date.UnixNano(), dated, nil
		}
	} else if n, err := wholeNumber(v); err == nil && n > -maxTime && n < maxTime {
		return n, counted, nil
	}
	return 0, untimed, fmt.Errorf("%s is %.40s; write whole nanoseconds, or an RFC 3339 date with its zone, as in 2025-03-01T03:00:00.25Z", fieldNames[field], v)
}

func (j *jsonReader) name(field int) []byte { return j.text(j.fields[field]) }

// text is a string's content, or anything else as it was written. It lasts until the next line.
func (j *jsonReader) text(v *fastjson.Value) []byte {
	if v == nil {
		return nil
	} else if v.Type() == fastjson.TypeString {
		return v.GetStringBytes()
	}
	start := len(j.scratch)
	j.scratch = v.MarshalTo(j.scratch)
	return j.scratch[start:]
}
