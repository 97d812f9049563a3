package checkers

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// who names the process behind op.
func (s *scope) who(op *history.Op) string {
	name := s.Processes[op.Process]
	if _, err := strconv.Atoi(name); err == nil {
		return "client " + name
	}
	return name
}

func (s *subject) lock() string {
	if s.key == "" {
		return "the lock"
	}
	return strconv.Quote(s.key)
}

// at writes a time in the story's own seconds.
func (s *scope) at(t int64) string {
	seconds := time.Duration(t).Seconds()
	if s.Header.TimeScale > 1 {
		return fmt.Sprintf("%.2fs", seconds*s.Header.TimeScale) // finer digits would be the host's noise, magnified
	}
	return fmt.Sprintf("%.4fs", seconds)
}

func (s *scope) event(op *history.Op, line int32, t int64, text string) Event {
	return Event{Line: int(line), Time: t, At: s.at(t), Process: s.Processes[op.Process], Text: s.who(op) + " " + text}
}

func (s *scope) called(op *history.Op) Event {
	return s.event(op, op.CallLine, op.Call, "calls "+s.operation(op))
}

func (s *scope) returned(op *history.Op) Event {
	if op.Return == history.Never {
		return s.event(op, op.CallLine, op.Call, "calls "+s.operation(op)+", which never returns")
	}
	text := s.outcome(op)
	if op.Token != history.None && op.Outcome == history.OK {
		text += fmt.Sprintf(", with token %d", op.Token)
	}
	if op.ValidUntil != history.None {
		text += ", valid until " + s.at(op.ValidUntil)
	}
	return s.event(op, op.ReturnLine, op.Return, text)
}

func (s *scope) operation(op *history.Op) string {
	if op.F == history.Write {
		return "write " + s.Text(op.Value)
	}
	return op.F.String()
}

func (s *scope) outcome(op *history.Op) string {
	switch {
	case op.Outcome == history.Fail:
		return "has its " + s.operation(op) + " refused"
	case op.Outcome == history.Info:
		return "gets no answer to its " + s.operation(op)
	case op.F == history.Acquire:
		return "is granted the lock"
	case op.F == history.Read:
		return "reads " + s.Text(op.Value)
	case op.F == history.Write:
		return "has written " + s.Text(op.Value)
	case op.F == history.Alive:
		return "is still running"
	case op.F == history.Lost:
		return "is told that it has lost the lock"
	default:
		return "completes its " + s.operation(op)
	}
}

// ending is the event with which a holder's belief ends.
func (s *scope) ending(h *hold) Event {
	if h.last.F == history.Release && h.last.Key == h.acquire.Key || h.last.F == history.Acquire && h.end == h.last.Call {
		return s.called(h.last)
	}
	e := s.returned(h.last)
	e.Text += ", and is not heard from again"
	return e
}

// inOrder sorts a witness and drops the events that it names twice.
func inOrder(events []Event) []Event {
	slices.Reverse(events) // of two wordings of one line, the later says more
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Line, b.Line)) })
	return slices.CompactFunc(events, func(a, b Event) bool { return a.Line == b.Line && a.Time == b.Time })
}
