package checkers

import (
	"fmt"
	"iter"
	"sort"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// foreignReleases finds holds that were lost, within their promise, after another client's release.
// The release's own ok proves nothing: a sound lock may answer ok and leave the new holder alone.
func foreignReleases(s *subject) iter.Seq[finding] {
	return func(yield func(finding) bool) {
		var refusals map[int32][]*history.Op
		for i := range s.ops {
			if op := &s.ops[i]; op.Outcome == history.Fail && (op.F == history.Extend || op.F == history.Release) {
				if refusals == nil {
					refusals = map[int32][]*history.Op{}
				}
				refusals[op.Process] = append(refusals[op.Process], op)
			}
		}
		var suspects []*hold
		for i := range s.holds {
			victim := &s.holds[i]
			suspects = stillToLand(suspects, victim.start())
			if loss := s.firstLoss(i, refusals[victim.process()]); loss != nil && !s.faults.hitServers(span{victim.start(), loss.Return}) {
				if release := culprit(suspects, victim, loss); release != nil && !yield(s.describeForeign(victim, release, loss)) {
					return
				}
			}
			if victim.release != nil {
				suspects = append(suspects, victim)
			}
		}
	}
}

// stillToLand keeps the holds whose release may take effect after now.
// Of those that are sent and never settle, the newest stands for all, which keeps the list short.
func stillToLand(holds []*hold, now int64) []*hold {
	kept, unsettled := holds[:0], -1
	for _, h := range holds {
		switch {
		case settled(h.release) <= now:
		case h.release.Outcome != history.Info || max(h.release.Call, h.expires) > now:
			kept = append(kept, h)
		case unsettled < 0:
			unsettled, kept = len(kept), append(kept, h)
		default:
			kept[unsettled] = h
		}
	}
	return kept
}

// firstLoss returns the first sign, within its promise, that the i-th hold was gone: a rival's grant, or a refusal.
func (s *subject) firstLoss(i int, refusals []*history.Op) *history.Op {
	h := &s.holds[i]
	var loss *history.Op
	if i+1 < len(s.holds) {
		if next := &s.holds[i+1]; next.start() < min(h.end, h.promised) && next.freed() > h.start() {
			loss = next.acquire
		}
	}
	r := sort.Search(len(refusals), func(r int) bool { return refusals[r].CallLine == h.last.CallLine || refusals[r].Call > h.start() })
	if r < len(refusals) {
		if op := refusals[r]; op.Call <= h.end && op.Return <= h.promised && (loss == nil || op.Return < loss.Return) {
			loss = op
		}
	}
	return loss
}

// culprit returns a release, sent for an earlier hold, that can have ended the victim's before the loss showed.
func culprit(suspects []*hold, victim *hold, loss *history.Op) *history.Op {
	for _, h := range suspects {
		// If it was sent before the grant and its hold cannot have run out, it is what made way for the victim.
		madeWay := h.release.Call <= victim.start() && h.expires > victim.start()
		if !madeWay && h.process() != victim.process() && h.release.Call < loss.Return {
			return h.release
		}
	}
	return nil
}

func (s *subject) describeForeign(victim *hold, release, loss *history.Op) finding {
	return func() (string, []Event) {
		return fmt.Sprintf("%s released %s when it was promised to %s, and %s lost it",
				s.who(release), s.lock(), s.who(victim.acquire), s.who(victim.acquire)),
			[]Event{s.returned(victim.acquire), s.called(release), s.returned(loss)}
	}
}
