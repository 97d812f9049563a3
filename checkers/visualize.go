package checkers

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/anishathalye/porcupine"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// What Porcupine may spend on one excerpt.
const (
	maxExcerpt   = 300
	maxViewBytes = 1 << 20
	excerptTime  = 200 * time.Millisecond
)

// Visualize returns Porcupine's own page for a NotLinearizable violation. It shows an excerpt around the witness
// that fails by itself, and not for having been cut out. If none is small enough, the error says so.
func (t *Timeline) Visualize(v Violation) ([]byte, error) {
	key := slices.Index(t.Keys, v.Key)
	if key < 0 || v.Kind != NotLinearizable {
		return nil, errors.New("the history has no such failure")
	}
	s := &subject{scope: t.scope, key: v.Key, ops: t.byKey[key]}
	var witness []int
	for i := range s.ops {
		if slices.ContainsFunc(v.Witness, func(e Event) bool { return e.Line == int(s.ops[i].CallLine) || e.Line == int(s.ops[i].ReturnLine) }) {
			witness = append(witness, i)
		}
	}
	if len(witness) == 0 {
		return nil, errors.New("the witness is not in the history")
	}
	cut := s.cutByTime
	if slices.Equal(s.model.needs, lockFuncs) && !s.model.anyoneReleases {
		s.bind()
		cut = s.cutByHolds
	}
	// A little context reads best. With none the search is shortest, and with much the failure is surest to be inside.
	// A stale read's witness may begin long before it, so the end is also tried alone.
	end := witness[len(witness)-1:]
	for _, try := range []struct {
		around []int
		margin int
	}{{witness, 8}, {witness, 0}, {end, 20}, {witness, maxExcerpt / 3}} {
		if e, ok := cut(try.around, try.margin); ok {
			if page := e.draw(); page != nil {
				return page, nil
			}
		}
	}
	return nil, fmt.Errorf("no excerpt of up to %d operations around the witness was shown to fail by itself within %v", maxExcerpt, excerptTime)
}

// draw returns nil unless Porcupine finds that e fails, and its page is small.
func (e excerpt) draw() []byte {
	m, ops := e.model.definition(e.subject)
	// Porcupine sets an operation's description as text, but a state's as HTML.
	m.DescribeState = func(state any) string { return html.EscapeString(graphic(e.describeState(state))) }
	if e.starts != nil {
		m = e.loosen(m)
	}
	var rows []int32
	for i := range ops {
		process, text := e.describeStep(i, ops[i])
		if !slices.Contains(rows, process) {
			rows = append(rows, process)
		}
		// No model reads an output, so it can carry the description.
		ops[i].ClientId, ops[i].Output = slices.Index(rows, process), graphic(text)
	}
	m.DescribeOperation = func(_, output any) string { return output.(string) }

	outcome, info := porcupine.CheckOperationsVerbose(m, ops, excerptTime)
	var page bytes.Buffer
	if outcome != porcupine.Illegal || porcupine.Visualize(m, info, &page) != nil || page.Len() > maxViewBytes {
		return nil
	}
	return page.Bytes()
}

// loosen lets m begin in any of e's starts, and pass over the operations that may lie outside e.
func (e excerpt) loosen(m porcupine.Model) porcupine.Model {
	loose := porcupine.NondeterministicModel{
		Init: func() []any { return e.starts },
		Step: func(state, input, output any) (next []any) {
			if legal, after := m.Step(state, input, output); legal {
				next = append(next, after)
			}
			if e.straddles(input.(*history.Op)) {
				next = append(next, state)
			}
			return next
		},
		DescribeState: m.DescribeState,
	}
	return loose.ToModel()
}

// describeStep relies on a definition listing the subject's operations in order, and then the expiries.
func (e excerpt) describeStep(i int, o porcupine.Operation) (process int32, text string) {
	if i >= len(e.ops) {
		op := e.holds[o.Input.(ownedStep).hold].acquire
		return -1 - op.Process, "the lease of " + e.who(op) + " may end"
	}
	op := &e.ops[i]
	text = e.who(op) + " " + e.outcome(op)
	if op.Token != history.None {
		text += fmt.Sprintf(", token %d", op.Token)
	}
	return op.Process, fmt.Sprintf("%s (line %d)", text, op.CallLine)
}

func (e excerpt) describeState(state any) string {
	switch state := state.(type) {
	case history.Value:
		return e.value(state)
	case ownedState:
		var holders []string
		for _, at := range state.live {
			holders = append(holders, e.who(e.holds[at].acquire))
		}
		if len(holders) > 0 {
			return "held by " + list(holders)
		}
	case history.Func:
		if state == held {
			return "held"
		}
	}
	return "free"
}

// graphic quotes a text that has control characters.
func graphic(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}
