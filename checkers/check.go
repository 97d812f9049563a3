// Package checkers decides whether a history shows a lock keeping its clients apart.
//
// It is pure: it sees the history alone, and uses no network and no clock but its deadline.
package checkers

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// A check yields each case of its kind that it finds on one key.
type check struct {
	kind Kind
	find func(*subject) iter.Seq[finding]
}

// A finding words its case only when asked: a bad history can have a million.
type finding func() (message string, witness []Event)

var checks = []check{
	{Overlap, overlaps},
	{BrokenPromise, brokenPromises},
	{NotLinearizable, notLinearizable},
	{ForeignRelease, foreignReleases},
	{TokenOrder, tokensOutOfOrder},
	{StaleWrite, staleWrites},
	{LostUpdate, lostUpdates},
	{Oversell, oversells},
	{Stuck, stuckWaits},
}

// subject is one key's part of a history.
type subject struct {
	*scope
	key   string
	ops   []history.Op
	holds []hold
}

// scope is what all keys share.
type scope struct {
	*history.History
	faults timeline
	// lastOp is each process's last operation.
	lastOp []*history.Op
}

// Check runs every check that the history has the facts for. If ctx ends first, the verdict is never Safe.
func Check(ctx context.Context, h *history.History) Report {
	report := Report{Violations: []Violation{}, Model: "lease", Operations: len(h.Ops)}
	if report.Reasons = h.Notes(history.Void); len(report.Reasons) > 0 {
		return report
	}
	report.Reasons = doubts(h)

	all := &scope{History: h, faults: newTimeline(h), lastOp: make([]*history.Op, len(h.Processes))}
	byKey := make([][]history.Op, len(h.Keys))
	for i, op := range h.Ops {
		if last := all.lastOp[op.Process]; last == nil || lastHeard(&h.Ops[i]) >= lastHeard(last) {
			all.lastOp[op.Process] = &h.Ops[i]
		}
		byKey[op.Key] = append(byKey[op.Key], op)
	}
	for key, ops := range byKey {
		if ctx.Err() != nil {
			report.Reasons = append(report.Reasons, fmt.Sprintf("checking stopped early: %v", context.Cause(ctx)))
			break
		}
		s := &subject{scope: all, key: h.Keys[key], ops: ops}
		s.holds = s.findHolds()
		report.Violations = append(report.Violations, s.violations()...)
	}

	switch {
	case len(report.Violations) > 0:
		report.Verdict = Violated
	case len(report.Reasons) == 0:
		report.Verdict = Safe
	}
	return report
}

func (s *subject) violations() []Violation {
	var found []Violation
	for _, c := range checks {
		v := Violation{Kind: c.kind, Key: s.key}
		for describe := range c.find(s) {
			if v.Count++; v.Count == 1 {
				v.Message, v.Witness = describe()
				v.Witness = inOrder(v.Witness)
			}
		}
		if v.Count > 0 {
			found = append(found, v)
		}
	}
	return found
}

// doubts lists the reasons why finding no violation in h would prove nothing.
func doubts(h *history.History) []string {
	reasons := h.Notes(history.Doubt)
	if !slices.ContainsFunc(h.Ops, func(op history.Op) bool { return op.Outcome == history.OK }) {
		return append(reasons, "no operation succeeded")
	}
	if !h.Header.Run {
		return reasons
	}
	if len(h.Notes(history.End)) == 0 {
		reasons = append(reasons, "the history stops before the run's end")
	}
	granted, answered := false, map[int32]bool{}
	for _, op := range h.Ops {
		if op.F == history.Acquire && op.Outcome != history.Info {
			granted, answered[op.Process] = granted || op.Outcome == history.OK, true
		}
	}
	if !granted {
		reasons = append(reasons, "the lock was never granted")
	} else if len(answered) < 2 {
		reasons = append(reasons, "the lock answered only one client, so it had nobody to keep out")
	}
	return reasons
}
