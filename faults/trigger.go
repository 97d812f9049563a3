package faults

import (
	"fmt"
	"slices"
	"sync"
)

// Event is a moment in a run. Exactly one of its strings is set.
type Event struct {
	// Client is about to take the step Before, or has finished the step After.
	Client        int
	Before, After string
	// The fault of this name has begun, or has healed.
	Fault, Healed string
}

// Trigger picks out one Event.
type Trigger struct {
	// Client is any client if nil.
	Client *int   `yaml:"client,omitempty"`
	Before string `yaml:"before,omitempty"`
	After  string `yaml:"after,omitempty"`
	Fault  string `yaml:"fault,omitempty"`
	Healed string `yaml:"healed,omitempty"`
	// Nth counts the events that match, from 1. Zero is the first too.
	Nth int `yaml:"nth,omitempty"`
}

func (t Trigger) matches(e Event) bool {
	return t.Before == e.Before && t.After == e.After && t.Fault == e.Fault && t.Healed == e.Healed &&
		(t.Client == nil || *t.Client == e.Client)
}

func (t Trigger) String() string {
	who := "any client"
	if t.Client != nil {
		who = fmt.Sprintf("client %d", *t.Client)
	}
	nth := ""
	if t.Nth > 1 {
		nth = fmt.Sprintf(" number %d", t.Nth)
	}
	switch {
	case t.Fault != "":
		return fmt.Sprintf("the start of fault %q", t.Fault)
	case t.Healed != "":
		return fmt.Sprintf("the healing of fault %q", t.Healed)
	case t.Before != "":
		return fmt.Sprintf("the start of %s's %s%s", who, t.Before, nth)
	}
	return fmt.Sprintf("the end of %s's %s%s", who, t.After, nth)
}

// Board is where events meet the triggers that wait for them. Its zero value is ready, and safe for concurrent use.
type Board struct {
	mu      sync.Mutex
	watches []*watch
}

type watch struct {
	trigger Trigger
	seen    int
	action  func()
	done    chan struct{}
}

// On has action, which may be nil, run once, inside the Announce of the event that t picks out from now on.
// The channel closes when every action on that event has finished.
func (b *Board) On(t Trigger, action func()) <-chan struct{} {
	w := &watch{trigger: t, action: action, done: make(chan struct{})}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.watches = append(b.watches, w)
	return w.done
}

// First is like On, but action runs ahead of those given so far.
func (b *Board) First(t Trigger, action func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.watches = slices.Insert(b.watches, 0, &watch{trigger: t, action: action, done: make(chan struct{})})
}

// Announce runs the actions that e triggers, in the order they were given, and only then wakes those who wait for it.
// So a fault is in place before anyone takes another step.
func (b *Board) Announce(e Event) {
	var due []*watch
	b.mu.Lock()
	b.watches = slices.DeleteFunc(b.watches, func(w *watch) bool {
		if !w.trigger.matches(e) {
			return false
		}
		if w.seen++; w.seen < w.trigger.Nth {
			return false
		}
		due = append(due, w)
		return true
	})
	b.mu.Unlock()
	for _, w := range due {
		if w.action != nil {
			w.action()
		}
	}
	for _, w := range due {
		close(w.done)
	}
}
