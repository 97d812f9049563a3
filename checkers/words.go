package checkers

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// who names the process behind op.
func (s *scope) who(op *history.Op) string {
	return Shorten(history.ClientName(s.Processes[op.Process]))
}

func (s *subject) lock() string {
	if s.key == "" {
		return "the lock"
	}
	return strconv.Quote(Shorten(s.key))
}

// at writes a time as the history's readers know it.
func (s *scope) at(t int64) string {
	switch {
	case !s.Timed:
		return ""
	case !s.Origin.IsZero():
		return s.Origin.Add(time.Duration(t)).Format("2006-01-02T15:04:05.000000Z")
	case s.Header.TimeScale > 1: // finer digits would be the host's noise, magnified
		return fmt.Sprintf("%.2fs", time.Duration(t).Seconds()*s.Header.TimeScale)
	case t >= int64(time.Second):
		return fmt.Sprintf("%.6fs", time.Duration(t).Seconds())
	}
	return time.Duration(t).String()
}

func (s *scope) event(op *history.Op, line int32, t int64, text string) Event {
	// Undo the widening, to give the time that is on the line.
	if t == op.Call {
		t += int64(s.Skew)
	} else {
		t -= int64(s.Skew)
	}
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
		text += ", valid until " + s.at(op.ValidUntil+int64(s.Skew))
	}
	return s.event(op, op.ReturnLine, op.Return, text)
}

func (s *scope) operation(op *history.Op) string {
	switch op.F {
	case history.Write:
		return "write " + s.value(op.Value)
	case history.CAS:
		return fmt.Sprintf("cas from %s to %s", s.value(op.Old), s.value(op.Value))
	}
	return op.F.String()
}

func (s *scope) value(v history.Value) string { return Shorten(s.Text(v)) }

// Shorten cuts a name or a value from a history to a length that fits a sentence.
func Shorten(text string) string {
	if short := fmt.Sprintf("%.60s", text); short != text {
		return short + "…"
	}
	return text
}

func (s *scope) outcome(op *history.Op) string {
	switch {
	case op.Outcome == history.Fail:
		return "has its " + s.operation(op) + " refused"
	case op.Outcome == history.Info:
		return "gets no answer to its " + s.operation(op)
	case op.F == history.Acquire && isShared(op) && s.model.sharing:
		return "is granted the lock, shared"
	case op.F == history.Acquire:
		return "is granted the lock"
	case op.F == history.Read:
		return "reads " + s.value(op.Value)
	case op.F == history.Write:
		return "has written " + s.value(op.Value)
	case op.F == history.Queued:
		return "is seen to queue"
	case op.F == history.Work:
		return "has done the work"
	case op.F == history.Arrived:
		return "brings an order for " + strconv.Quote(Shorten(s.Keys[op.Key]))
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

// whole is both ends of an operation.
func (s *scope) whole(op *history.Op) []Event { return []Event{s.called(op), s.returned(op)} }

// list joins names as a sentence does, and cuts a long list short.
func list(names []string) string {
	const most = 5
	if len(names) > most {
		names = append(names[:most-1:most-1], fmt.Sprintf("%d more", len(names)-most+1))
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

// InOrder sorts events, and drops those that are named twice.
func InOrder(events []Event) []Event {
	slices.Reverse(events) // of two wordings of one line, the later says more
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Line, b.Line)) })
	return slices.CompactFunc(events, func(a, b Event) bool { return a.Line == b.Line && a.Time == b.Time })
}
