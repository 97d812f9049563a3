package checkers

import (
	"slices"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// hold is an acquire that did not fail, with the operations that were sent for it.
// Only one that was granted is a hold to the application; the models must allow for the rest.
type hold struct {
	acquire *history.Op
	// vouch is the acquire, or the last extend that succeeded.
	vouch *history.Op
	// last ends the holder's belief: its first release, or else the last that was heard of it.
	last *history.Op
	// release is the one that succeeded or, failing that, the first that may have.
	release *history.Op

	// taken is the time by which the store had certainly granted it, or history.Never.
	taken int64
	// freed is the earliest that the store can have ended it, by a release or by itself.
	freed int64
	// expires is the earliest that the store may have ended it by itself.
	expires int64
	// The holder believes from acquire.Return until end.
	end int64
	// promised is when the lock's word runs out, even if the hold ends sooner.
	promised int64
}

func (h *hold) process() int32 { return h.acquire.Process }
func (h *hold) start() int64   { return h.acquire.Return }
func (h *hold) granted() bool  { return h.acquire.Outcome == history.OK }

// binding ties each release and extend to the hold that it was sent for.
// Without that rule, checking a history with unknown outcomes is NP-hard.
type binding struct {
	// holds are in order of their calls.
	holds []hold
	// holdOf gives each operation's index in holds, or noHold.
	holdOf []int32
}

const noHold = -1

// stacks are one process's holds, newest last.
type stacks struct {
	// believed were granted, and no release has been called. open were granted, and no release may have worked.
	// unsettled have had no release that succeeded.
	believed, open, unsettled []int32
}

// newest returns the place in the stack of the newest hold that op can be for, or -1.
func (s *subject) newest(stack []int32, op *history.Op) int {
	for i, at := range slices.Backward(stack) {
		if !s.model.sharing || op.Mode == history.Unstated || isShared(op) == isShared(s.holds[at].acquire) {
			return i
		}
	}
	return -1
}

func without(stack []int32, hold int32) []int32 {
	for i, at := range slices.Backward(stack) {
		if at == hold {
			return slices.Delete(stack, i, i+1)
		}
	}
	return stack
}

// bind takes a release or extend to be for the process's newest grant that it has not released,
// or else for its newest acquire that may still be held.
func (s *subject) bind() {
	acquires := 0
	for i := range s.ops {
		if s.ops[i].F == history.Acquire && s.ops[i].Outcome != history.Fail {
			acquires++
		}
	}
	s.holds, s.holdOf = make([]hold, 0, acquires), slices.Repeat([]int32{noHold}, len(s.ops))
	processes := map[int32]*stacks{}
	for i := range s.ops {
		op := &s.ops[i]
		p := processes[op.Process]
		switch {
		case op.F == history.Acquire && op.Outcome != history.Fail:
			if p == nil {
				p = &stacks{}
				processes[op.Process] = p
			}
			s.holdOf[i] = s.bindAcquire(p, op)
		case p == nil:
		case op.F == history.Lost: // one that comes during an acquire may be for that hold or the last, and the lock gets the benefit
			for _, at := range p.believed {
				s.holds[at].promised = min(s.holds[at].promised, op.Call)
			}
		case op.F == history.Extend || op.F == history.Release:
			s.holdOf[i] = s.bindUse(p, op)
		}
	}
	for i := range s.holds {
		h := &s.holds[i]
		if h.last == nil {
			h.last = s.lastOp[h.process()]
			h.end = s.lastHeard(h.last)
		}
		s.setDeadlines(h)
	}
	if s.model.anyoneReleases {
		s.endAtAnyRelease()
	}
}

func (s *subject) bindAcquire(p *stacks, op *history.Op) int32 {
	at := int32(len(s.holds))
	s.holds = append(s.holds, hold{acquire: op, vouch: op, taken: settled(op), freed: history.Never, promised: history.Never})
	p.unsettled = append(p.unsettled, at)
	if op.Outcome != history.OK {
		return at
	}
	if !s.model.reentrant && !s.model.counting { // it has asked again, so it had stopped believing
		for _, earlier := range p.believed {
			s.holds[earlier].last, s.holds[earlier].end = op, op.Call
		}
		p.believed, p.open = p.believed[:0], p.open[:0]
	}
	p.believed, p.open = append(p.believed, at), append(p.open, at)
	return at
}

func (s *subject) bindUse(p *stacks, op *history.Op) int32 {
	if i := s.newest(p.believed, op); i >= 0 && op.F == history.Release {
		h := &s.holds[p.believed[i]]
		h.last, h.end, p.believed = op, op.Call, slices.Delete(p.believed, i, i+1)
	}
	var at int32
	if i := s.newest(p.open, op); i >= 0 {
		at = p.open[i]
	} else if i := s.newest(p.unsettled, op); i >= 0 {
		at = p.unsettled[i]
	} else {
		return noHold
	}
	if op.F == history.Release && op.Outcome == history.OK {
		p.unsettled = without(p.unsettled, at)
	}
	h := &s.holds[at]
	// Where holds expire, a refused release is the holder's last word too.
	if op.F == history.Release && (op.Outcome != history.Fail || s.expiring) {
		p.open = without(p.open, at)
	}
	switch {
	case op.Outcome == history.Fail:
	case op.F == history.Extend && op.Outcome == history.OK:
		if h.taken == history.Never { // it was granted after all, so it is owed a release
			p.open = append(p.open, at)
		}
		h.vouch, h.taken = op, min(h.taken, op.Return)
	case op.F == history.Release && op.Outcome == history.OK && !s.expiring: // its ok shows that the hold lasted until then
		h.release, h.freed, h.taken = op, op.Call, min(h.taken, op.Return)
	case op.F == history.Release:
		if h.freed = min(h.freed, op.Call); h.release == nil || op.Outcome == history.OK {
			h.release = op
		}
	}
	return at
}

func (h *hold) isReleased() bool { return h.release != nil && h.release.Outcome == history.OK }

// lastHeard is the latest that op's process was certainly alive.
func (s *scope) lastHeard(op *history.Op) int64 {
	if op.Return == history.Never {
		return op.Call
	}
	return op.Return - 2*int64(s.Skew)
}

// setDeadlines works out how long the lock vouched for h, from the best word that it gave.
func (s *subject) setDeadlines(h *hold) {
	lost, lease := h.promised, int64(s.Header.Lease)
	switch {
	case s.Header.Renews:
		until := s.lastHeard(h.last)
		touched := s.faults.firstTouch(s.Processes[h.process()], span{h.acquire.Call, until})
		// Renewal stops with the hold, whatever came of the release. A validity stands even without it.
		h.expires, h.promised = max(min(touched, h.end), h.vouch.ValidUntil), max(min(touched, until), h.vouch.ValidUntil)
	case h.vouch.ValidUntil != history.None:
		h.expires, h.promised = h.vouch.ValidUntil, h.vouch.ValidUntil
	case lease > 0:
		h.expires, h.promised = h.vouch.Call+lease, h.vouch.Call+lease
	case h.acquire.ValidUntil != history.None: // extended, but nobody said for how long
		h.expires, h.promised = h.vouch.Call, h.vouch.Call
	default:
		h.expires, h.promised = history.Never, history.None
	}
	if s.Header.ReportsLoss && (s.Header.Renews || h.vouch.ValidUntil == history.None) {
		h.promised = s.lastHeard(h.last)
	}
	if h.promised != history.None {
		h.promised = min(h.promised, lost)
	}
	if h.expires = max(min(h.expires, lost), h.vouch.Call); !s.expiring {
		h.expires = history.Never
	}
	h.freed = max(min(h.freed, h.expires), h.vouch.Call)
}

// endAtAnyRelease ends each hold at the first release, by anyone, that can have come after its grant.
func (s *subject) endAtAnyRelease() {
	next := 0
	for i := range s.holds {
		h := &s.holds[i]
		for ; next < len(s.ops); next++ {
			if op := &s.ops[next]; op.F == history.Release && op.Outcome != history.Fail && settled(op) >= h.acquire.Call {
				if op.Call < h.end {
					h.last, h.end = op, op.Call
				}
				break
			}
		}
	}
}
