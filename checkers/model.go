package checkers

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/anishathalye/porcupine"

	"github.com/chaoslock/chaoslock/checkers/history"
	"github.com/chaoslock/chaoslock/internal/suggest"
)

// A model says which orders of operations are legal.
type model struct {
	name string
	// needs are the functions that it speaks of. A history in which none succeeded shows nothing.
	needs []history.Func

	// definition is the model, and one key's operations, as Porcupine takes them.
	definition func(*subject) (porcupine.Model, []porcupine.Operation)
	// decide gives the same answer, faster and with a witness.
	decide func(*subject) iter.Seq[finding]

	// What sets the lock models apart.
	anyoneReleases, neverExpires, alwaysExpires bool
	reentrant, sharing, counting, fenced        bool
}

var models = []model{
	{name: "mutex", needs: lockFuncs, definition: mutexModel, decide: decideMutex, anyoneReleases: true, neverExpires: true},
	owned(model{name: "owner", neverExpires: true}),
	owned(model{name: "lease", alwaysExpires: true}),
	owned(model{name: "reentrant", reentrant: true}),
	owned(model{name: "fenced", fenced: true}),
	owned(model{name: "rwlock", reentrant: true, sharing: true}),
	owned(model{name: "semaphore", counting: true}),
	{name: "register", needs: registerFuncs, definition: registerModel, decide: decideRegister, reentrant: true, sharing: true},
}

var (
	lockFuncs     = []history.Func{history.Acquire, history.Release, history.Extend}
	registerFuncs = []history.Func{history.Read, history.Write, history.CAS}
)

func owned(m model) model {
	m.needs, m.definition, m.decide = lockFuncs, ownedModel, decideOwned
	return m
}

// Models lists the names that a history's Header.Model can take.
func Models() []string {
	names := make([]string, len(models))
	for i, m := range models {
		names[i] = m.name
	}
	return names
}

// Validate returns an error if h's header asks for something that cannot be checked.
func Validate(h *history.History) error {
	name := strings.ToLower(h.Header.Model)
	i := slices.Index(Models(), name)
	switch {
	case name != "" && i < 0:
		return suggest.Unknown("model", name, Models())
	case h.Header.Lease < 0 || h.Header.Lease > maxLease:
		return fmt.Errorf("the lease is %v, and must be from 0 to %v", h.Header.Lease, maxLease)
	case h.Header.Lease > 0 && !h.Timed:
		return errors.New("a lease needs times, and this history has only the order of its lines")
	case name != "" && models[i].counting && h.Header.Permits < 1:
		return errors.New(`a semaphore needs its number of permits: give --permits, or "permits" in the header`)
	}
	return nil
}

func chooseModel(h *history.History) (model, error) {
	if err := Validate(h); err != nil {
		return model{}, err
	}
	name := strings.ToLower(h.Header.Model)
	if name == "" {
		name = inferModel(h)
	}
	return models[slices.Index(Models(), name)], nil
}

// inferModel picks the strictest model that allows for all that the operations show.
func inferModel(h *history.History) string {
	var locks, data, tokens, shared, nested bool
	// depth counts a process's grants of a key less its releases; unwinding marks one that has just released an inner grant.
	type pair struct{ process, key int32 }
	depth, unwinding := map[pair]int{}, map[pair]bool{}
	for i := range h.Ops {
		op := &h.Ops[i]
		data = data || slices.Contains(registerFuncs, op.F)
		if !slices.Contains(lockFuncs, op.F) {
			continue
		}
		locks, shared = true, shared || isShared(op)
		switch at := (pair{op.Process, op.Key}); {
		case op.F == history.Acquire && op.Outcome == history.OK:
			tokens = tokens || op.Token != history.None
			depth[at]++
			delete(unwinding, at)
		case op.F == history.Release && depth[at] > 0:
			nested = nested || unwinding[at] && op.Outcome == history.OK
			if depth[at], unwinding[at] = depth[at]-1, op.Outcome == history.OK; depth[at] == 0 {
				delete(depth, at)
				delete(unwinding, at)
			}
		}
	}
	switch {
	case data && !locks && h.Header.Stock == nil && !h.Header.Once:
		return "register"
	case h.Header.Permits > 0:
		return "semaphore"
	case shared:
		return "rwlock"
	case nested:
		return "reentrant"
	case tokens:
		return "fenced"
	case hasLeases(h):
		return "lease"
	}
	return "owner"
}

// hasLeases reports whether the history says anything of when a hold may end by itself.
func hasLeases(h *history.History) bool {
	if h.Header.Lease > 0 || h.Header.Renews {
		return true
	}
	for i := range h.Ops {
		if h.Ops[i].ValidUntil != history.None || h.Ops[i].F == history.Lost {
			return true
		}
	}
	return false
}

// byDefinition has Porcupine itself decide. It gives no witness but the span that it searched.
func byDefinition(s *subject) iter.Seq[finding] {
	return func(yield func(finding) bool) {
		m, ops := s.model.definition(s)
		// Porcupine has no context, but it soon gives up if no step is legal.
		step := m.Step
		m.Step = func(state, input, output any) (bool, any) {
			if s.stopped.Load() {
				return false, state
			}
			return step(state, input, output)
		}
		if !porcupine.CheckOperations(m, ops) && !s.stopped.Load() {
			yield(func() (string, []Event) {
				return "Porcupine finds no order of these operations that fits the model",
					[]Event{s.called(&s.ops[0]), s.returned(&s.ops[len(s.ops)-1])}
			})
		}
	}
}

// settled is the latest that op can take effect.
func settled(op *history.Op) int64 {
	if op.Outcome == history.Info {
		return history.Never
	}
	return op.Return
}
