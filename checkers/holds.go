package checkers

import (
	"cmp"
	"slices"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// hold is one grant of the lock, as its holder saw it.
type hold struct {
	acquire *history.Op
	// vouch is the acquire, or the last extend that succeeded.
	vouch *history.Op
	// last ends the holder's belief: its first release, or else the last that was heard of it.
	last *history.Op
	// release is the first release that may have taken effect, if any.
	release *history.Op

	// The holder believes from acquire.Return until end.
	end int64
	// promised is when the lock's word runs out, even if the hold ends sooner.
	promised int64
	// expires is the earliest that the store may have ended the hold by itself.
	expires int64
}

func (h *hold) process() int32 { return h.acquire.Process }
func (h *hold) start() int64   { return h.acquire.Return }

// findHolds returns the key's holds in order of their starts.
func (s *subject) findHolds() []hold {
	var holds []hold
	var lost []int64
	latest := map[int32]int{}
	for i := range s.ops {
		op := &s.ops[i]
		at, known := latest[op.Process]
		believes := known && holds[at].last == nil
		switch {
		case op.F == history.Acquire && op.Outcome == history.OK:
			if believes {
				holds[at].last, holds[at].end = op, op.Call
			}
			latest[op.Process] = len(holds)
			holds, lost = append(holds, hold{acquire: op, vouch: op}), append(lost, history.Never)
		case op.F == history.Extend && op.Outcome == history.OK && believes:
			holds[at].vouch = op
		case op.F == history.Lost && believes:
			lost[at] = min(lost[at], op.Call)
		case op.F == history.Release && known:
			if believes {
				holds[at].last, holds[at].end = op, op.Call
			}
			if holds[at].release == nil && op.Outcome != history.Fail {
				holds[at].release = op
			}
		}
	}
	for i := range holds {
		h := &holds[i]
		if h.last == nil {
			h.last = s.lastOp[h.process()]
			h.end = max(lastHeard(h.last), h.start())
		}
		s.setDeadlines(h, lost[i])
	}
	slices.SortStableFunc(holds, func(a, b hold) int { return cmp.Compare(a.start(), b.start()) })
	return holds
}

func lastHeard(op *history.Op) int64 {
	if op.Return == history.Never {
		return op.Call
	}
	return op.Return
}

// setDeadlines works out how long the lock vouched for h, from the best word that it gave.
func (s *subject) setDeadlines(h *hold, lost int64) {
	lease := int64(s.Header.Lease)
	switch {
	case h.vouch.ValidUntil != history.None:
		h.expires, h.promised = h.vouch.ValidUntil, h.vouch.ValidUntil
	case s.Header.Renews:
		until := lastHeard(h.last)
		touched := s.faults.firstTouch(s.Processes[h.process()], span{h.acquire.Call, until})
		// Renewal stops with the hold, whatever came of the release.
		h.expires, h.promised = min(touched, h.end), min(touched, until)
	case lease > 0:
		h.expires, h.promised = h.vouch.Call+lease, h.vouch.Call+lease
	default:
		h.expires, h.promised = history.Never, h.start()
	}
	if s.Header.ReportsLoss && h.vouch.ValidUntil == history.None {
		h.promised = lastHeard(h.last)
	}
	h.expires = max(min(h.expires, lost), h.vouch.Call)
	h.promised = max(min(h.promised, lost), h.start())
}
