// Package checkers decides whether a history shows a lock keeping its clients apart.
//
// It is pure: it sees the history alone, and uses no network and no clock but its context.
// Each model is defined as a Porcupine model, and decided by an exact fast path; docs/checking.md has the methods.
package checkers

import (
	"context"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chaoslock/chaoslock/checkers/history"
)

const (
	// enoughViolations stops the checking of further keys. A run has all its keys checked, and past it only new kinds are listed.
	enoughViolations = 100
	maxLease         = 10 * 365 * 24 * time.Hour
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
	{NotLinearizable, func(s *subject) iter.Seq[finding] { return s.model.decide(s) }},
	{ForeignRelease, foreignReleases},
	{TokenOrder, tokensOutOfOrder},
	{StaleWrite, staleWrites},
	{LostUpdate, lostUpdates},
	{Oversell, oversells},
	{Duplicate, duplicates},
	{Missed, misses},
	{Stuck, stuckWaits},
	{FalseRefusal, falseRefusals},
	{Unfair, overtakings},
}

// crossChecks need all keys at once. Their subject has every operation, and no key or holds.
var crossChecks = []check{
	{Deadlock, deadlocks},
	{Backlog, backlogs},
}

// subject is one key's part of a history.
type subject struct {
	*scope
	key string
	ops []history.Op
	binding
}

// scope is what all keys share.
type scope struct {
	*history.History
	model model
	// leased says that the history tells when holds can end by themselves, and expiring that the model lets them.
	leased, expiring bool
	policy           policy
	faults           states
	// lastOp is, for each process, the operation in which it was last heard from.
	lastOp []*history.Op
	// stopped is set when the context ends. A search that sees it yields nothing.
	stopped atomic.Bool
}

// Check runs every check that the history has the facts for, on each key apart and in parallel.
// The model is the header's, or else the one that the operations suggest. If ctx ends first, the verdict is never Safe.
func Check(ctx context.Context, h *history.History) Report { return run(ctx, h, false) }

// CheckPlain checks linearizability alone, by Porcupine with no fast path. It is a second opinion, for short histories.
func CheckPlain(ctx context.Context, h *history.History) Report { return run(ctx, h, true) }

func run(ctx context.Context, h *history.History, plain bool) Report {
	checks, crossChecks := checks, crossChecks
	if plain {
		checks, crossChecks = []check{{NotLinearizable, byDefinition}}, nil
	}
	h = settle(h)
	report := Report{Violations: []Violation{}, Operations: len(h.Ops), Keys: len(h.Keys), Warnings: slices.Clone(h.Warnings)}
	m, err := chooseModel(h)
	if report.Model, report.Reasons = m.name, h.Notes(history.Void); err != nil {
		report.Reasons = append(report.Reasons, err.Error())
	}
	if len(report.Reasons) > 0 {
		return report
	}
	all := newScope(h, m)
	all.stopped.Store(ctx.Err() != nil)
	defer context.AfterFunc(ctx, func() { all.stopped.Store(true) })()

	report.Warnings = append(report.Warnings, all.unused()...)
	var unchecked int
	if report.Violations, unchecked = all.checkKeys(checks); unchecked > 0 && !all.stopped.Load() {
		report.Warnings = append(report.Warnings, fmt.Sprintf("after %d violations, %d more keys were not checked", len(report.Violations), unchecked))
	}
	report.Violations = append(report.Violations, (&subject{scope: all, ops: h.Ops}).violations(crossChecks)...)
	if report.Reasons = all.doubts(plain); all.stopped.Load() {
		report.Reasons = append(report.Reasons, fmt.Sprintf("checking stopped early: %v", context.Cause(ctx)))
	}
	switch {
	case len(report.Violations) > 0:
		report.Verdict = Violated
	case len(report.Reasons) == 0:
		report.Verdict = Safe
	}
	return report
}

func newScope(h *history.History, m model) *scope {
	s := &scope{
		History: h, model: m, faults: newStates(h), lastOp: make([]*history.Op, len(h.Processes)),
		leased: hasLeases(h),
		policy: policy{permits: 1, reentrant: m.reentrant},
	}
	if s.expiring = m.alwaysExpires || !m.neverExpires && s.leased; m.counting {
		s.policy.permits = h.Header.Permits
	}
	for i := range h.Ops {
		if op, last := &h.Ops[i], s.lastOp[h.Ops[i].Process]; last == nil || s.lastHeard(op) >= s.lastHeard(last) {
			s.lastOp[op.Process] = op
		}
	}
	return s
}

// checkKeys returns the violations in the order of their keys, and how many keys it left out.
func (s *scope) checkKeys(checks []check) (found []Violation, unchecked int) {
	byKey := s.opsByKey()
	results := make([][]Violation, len(byKey))
	var next, total atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(byKey)) {
		workers.Go(func() {
			for (s.Header.Run || total.Load() < enoughViolations) && !s.stopped.Load() {
				key := int(next.Add(1)) - 1
				if key >= len(byKey) {
					return
				}
				results[key] = s.subject(s.Keys[key], byKey[key]).violations(checks)
				total.Add(int64(len(results[key])))
			}
		})
	}
	workers.Wait()
	found = []Violation{}
	for key, violations := range results {
		if len(found) >= enoughViolations && !s.Header.Run { // whatever the workers got to, so that the report is always the same
			return found, len(results) - key
		}
		full := len(found) >= enoughViolations
		for _, v := range violations {
			if !full || !(Report{Violations: found}).Has(v.Kind) {
				found = append(found, v)
			}
		}
	}
	return found, 0
}

func (s *scope) opsByKey() [][]history.Op {
	if len(s.Keys) == 1 {
		return [][]history.Op{s.Ops}
	}
	counts := make([]int, len(s.Keys))
	for i := range s.Ops {
		counts[s.Ops[i].Key]++
	}
	byKey, room := make([][]history.Op, len(counts)), make([]history.Op, len(s.Ops))
	for key, n := range counts {
		byKey[key], room = room[:0:n], room[n:]
	}
	for _, op := range s.Ops {
		byKey[op.Key] = append(byKey[op.Key], op)
	}
	return byKey
}

func (s *scope) subject(key string, ops []history.Op) *subject {
	sub := &subject{scope: s, key: key, ops: ops}
	sub.bind()
	return sub
}

func (s *subject) violations(checks []check) []Violation {
	var found []Violation
	for _, c := range checks {
		if s.stopped.Load() {
			break
		}
		v := Violation{Kind: c.kind, Key: s.key}
		for describe := range c.find(s) {
			if v.Count++; v.Count == 1 {
				v.Message, v.Witness = describe()
				v.Witness = InOrder(v.Witness)
			}
		}
		if v.Count > 0 {
			found = append(found, v)
		}
	}
	return found
}

func none(func(finding) bool) {}

// one yields f, unless it is nil.
func one(f finding) iter.Seq[finding] {
	return func(yield func(finding) bool) { _ = f != nil && yield(f) }
}
