package checkers

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"sort"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// maxSuspects is how far back from a loss its culprit is looked for.
const maxSuspects = 1000

// sent is a release that may have taken effect.
type sent struct {
	op *history.Op
	// hold is what it was sent for, or nil.
	hold *hold
	// horizon is the latest that it, or any release called before it, can take effect.
	horizon int64
}

// foreignReleases finds a hold that was lost, within its promise, after another client's release.
// The release's own ok proves nothing: a sound lock may answer ok and leave the new holder alone.
func foreignReleases(s *subject) iter.Seq[finding] {
	if s.model.anyoneReleases || !s.hasPromises() {
		return none
	}
	losses := s.losses()
	if len(losses) == 0 {
		return none
	}
	// Unknown releases are kept apart, or one of them would put every horizon at the end of time.
	var answered, unknown []sent
	horizon := int64(history.None)
	for i := range s.ops {
		if op := &s.ops[i]; op.F == history.Release && op.Outcome != history.Fail {
			r := sent{op: op, horizon: history.Never}
			if s.holdOf[i] != noHold {
				r.hold = &s.holds[s.holdOf[i]]
			}
			if op.Outcome == history.OK {
				horizon = max(horizon, op.Return)
				r.horizon = horizon
				answered = append(answered, r)
			} else {
				unknown = append(unknown, r)
			}
		}
	}
	for i := range s.holds {
		victim, loss := &s.holds[i], losses[int32(i)]
		if s.stopped.Load() {
			break
		} else if loss == nil || s.faults.hitServers(span{victim.start(), loss.Return}) {
			continue
		}
		if release := cmp.Or(s.culprit(answered, victim, loss), s.culprit(unknown, victim, loss)); release != nil {
			return one(func() (string, []Event) {
				return fmt.Sprintf("%s released %s when it was promised to %s, and %[3]s lost it", s.who(release), s.lock(), s.who(victim.acquire)),
					[]Event{s.returned(victim.acquire), s.called(release), s.returned(loss)}
			})
		}
	}
	return none
}

// losses gives, by hold, the first sign within its promise that it was gone: a refusal, or a rival's grant.
func (s *subject) losses() map[int32]*history.Op {
	losses := map[int32]*history.Op{}
	note := func(at int32, op *history.Op) {
		if first := losses[at]; first == nil || op.Return < first.Return {
			losses[at] = op
		}
	}
	for i, at := range s.holdOf {
		if op := &s.ops[i]; at != noHold && op.Outcome == history.Fail {
			if h := &s.holds[at]; h.granted() && op.Call <= h.end && op.Return <= h.promised && len(s.awake(op.Process, span{op.Return, op.Return})) > 0 {
				note(at, op)
			}
		}
	}
	if s.policy.permits == 1 {
		zones := s.promises()
		for i := 1; i < len(zones); i++ {
			victim, rival := zones[i-1], zones[i]
			if rival.begun < victim.lasted && s.holds[rival.id].freed > victim.begun && s.policy.excludes(victim, rival) {
				note(victim.id, s.holds[rival.id].acquire)
			}
		}
	}
	return losses
}

// culprit returns a release, by someone who had no later grant, that can have ended the victim's hold before the loss showed.
func (s *subject) culprit(releases []sent, victim *hold, loss *history.Op) *history.Op {
	called := sort.Search(len(releases), func(i int) bool { return releases[i].op.Call >= loss.Return })
	for _, r := range slices.Backward(releases[max(called-maxSuspects, 0):called]) {
		switch {
		case r.horizon <= victim.start():
			return nil
		case r.op.Process == victim.process() || settled(r.op) <= victim.start():
		case r.hold == nil:
			return r.op
		case r.hold.granted() && r.hold.start() > victim.start():
		case r.op.Call <= victim.start() && s.stoodUntil(r.hold, victim.start()): // it is what made way for the victim
		default:
			return r.op
		}
	}
	return nil
}

// stoodUntil reports whether nothing but its release can have ended h by then.
func (s *subject) stoodUntil(h *hold, then int64) bool {
	return h.expires > then || s.Header.Renews && s.faults.firstTouch(s.Processes[h.process()], span{h.acquire.Call, then}) == history.Never
}
