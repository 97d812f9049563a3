package checkers

import (
	"cmp"
	"fmt"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// version is a value that only one operation writes, so that each read of it names its writer.
type version struct {
	// writer is nil for the first version, which is nil.
	writer *history.Op
	// Of the writer and the reads, first returns the earliest and last is called the latest. firstRead is among the reads alone.
	first, last, firstRead *history.Op
	// next is the version that a cas made of this one, or 0.
	next int32
	// needed says that it must have been written. chained says that it follows from a plain write.
	needed, chained bool
}

type versions struct {
	all     []version
	byValue map[history.Value]int32
}

// findVersions reports false if any value is written twice.
func findVersions(ops []*history.Op) (versions, bool) {
	v := versions{[]version{{needed: true}}, map[history.Value]int32{history.Nil: 0}}
	for _, op := range ops {
		if op.F == history.Read {
			continue
		}
		if _, twice := v.byValue[op.Value]; twice {
			return versions{}, false
		}
		v.byValue[op.Value] = int32(len(v.all))
		v.all = append(v.all, version{writer: op, first: op, last: op})
	}
	return v, true
}

func earlier(a, b *history.Op) *history.Op {
	if a == nil || b != nil && settled(b) < settled(a) {
		return b
	}
	return a
}

func later(a, b *history.Op) *history.Op {
	if a == nil || b != nil && b.Call > a.Call {
		return b
	}
	return a
}

// decideVersions is Gibbons and Korach's check, with cas: a write, its reads, and each version that a cas
// made of it in turn must come as one unbroken chain. So each chain is a zone, and they exclude each other.
func (s *subject) decideVersions(v versions, ops []*history.Op) finding {
	for _, op := range ops {
		if op.Outcome == history.OK {
			if f := s.require(v, op); f != nil {
				return f
			}
		}
	}
	var zones []zone
	var ends [][2]*history.Op
	for at := range v.all {
		if head := &v.all[at]; head.needed && (at == 0 || head.writer.F == history.Write) {
			first, last, f := s.walkChain(v, int32(at))
			if f != nil {
				return f
			} else if last == nil {
				continue
			}
			z := zone{begun: settled(first), lasted: last.Call, id: int32(len(ends))}
			if at == 0 {
				z.begun, first = history.None, nil
			}
			zones, ends = append(zones, z), append(ends, [2]*history.Op{first, last})
		}
	}
	for _, looped := range v.all {
		if looped.needed && !looped.chained && (looped.firstRead != nil || looped.writer.Outcome == history.OK) {
			return s.impossible(looped.writer, "only a cas that itself depends on this one writes that", looped.firstRead)
		}
	}
	exclusive := policy{permits: 1}
	for i := range exclusive.conflicts(sortZones(zones)) {
		return s.describeStale(ends[exclusive.blockers(zones, i)[0].id], ends[zones[i].id])
	}
	return nil
}

// require notes that op took effect, and so did every unknown write or cas that it depends on.
func (s *subject) require(v versions, op *history.Op) finding {
	at, written := v.byValue[op.Value]
	if !written {
		return s.impossible(op, neverWritten)
	}
	if seen := &v.all[at]; op.F == history.Read {
		seen.first, seen.last, seen.firstRead = earlier(seen.first, op), later(seen.last, op), earlier(seen.firstRead, op)
	}
	for !v.all[at].needed {
		v.all[at].needed = true
		cas := v.all[at].writer
		if cas.F != history.CAS {
			break
		}
		from, written := v.byValue[cas.Old]
		if !written {
			return s.impossible(cas, neverWritten, op)
		} else if rival := v.all[from].next; rival != 0 {
			return s.impossible(cas, "so did another cas, and that value was there only once", v.all[rival].writer, v.all[rival].firstRead, op)
		}
		v.all[from].next, at = at, from
	}
	return nil
}

const neverWritten = "nothing that can have taken effect writes that"

// walkChain checks that each version's operations can follow those before them, and returns the chain's first and last.
func (s *subject) walkChain(v versions, at int32) (first, last *history.Op, f finding) {
	for {
		here := &v.all[at]
		here.chained = true
		if here.writer != nil && last != nil && settled(here.writer) < last.Call {
			return nil, nil, s.outOfTurn(here.writer, last)
		}
		if last = later(last, here.writer); here.firstRead != nil && last != nil && here.firstRead.Return < last.Call {
			return nil, nil, s.outOfTurn(here.firstRead, last)
		}
		if first, last, at = earlier(first, here.first), later(last, here.last), here.next; at == 0 {
			return first, last, nil
		}
	}
}

// outOfTurn words an operation that had returned before one that must precede it was called.
func (s *subject) outOfTurn(returned, called *history.Op) finding {
	if called.F == history.Read {
		return s.impossible(called, "a cas had already replaced that", returned)
	}
	return s.impossible(returned, fmt.Sprintf("the %s that it depends on had not yet been called", s.operation(called)), called)
}

// describeStale words two chains that must each come before the other. Each is its first and last operation.
func (s *subject) describeStale(old, replacement [2]*history.Op) finding {
	if old[1].F == history.Write {
		old, replacement = replacement, old
	}
	return s.impossible(old[1], "a later write had already replaced that", old[0], cmp.Or(replacement[0], replacement[1]), replacement[1])
}
