package faults

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/chaoslock/chaoslock/faults/wire"
)

// Any stands, in a trigger, for any message but heartbeats and set-up.
const Any = "any"

// Event is a moment in a run. Exactly one of Before, After, Fault, Healed and Message is set.
type Event struct {
	// Client is about to take the step Before, or has finished the step After.
	Client        int
	Before, After string
	// The fault of this name has begun, or has healed.
	Fault, Healed string
	// Message is passing between Client and Server, while the client is in the step During.
	Message        *Message
	Server, During string
}

// Trigger picks out one Event.
type Trigger struct {
	// Client is any client if nil.
	Client *int   `yaml:"client,omitempty"`
	Before string `yaml:"before,omitempty"`
	After  string `yaml:"after,omitempty"`
	Fault  string `yaml:"fault,omitempty"`
	Healed string `yaml:"healed,omitempty"`
	// Request or Reply is the name of a message, or Any. During and Server narrow it to a step and to a server.
	Request string `yaml:"request,omitempty"`
	Reply   string `yaml:"reply,omitempty"`
	During  string `yaml:"during,omitempty"`
	Server  string `yaml:"server,omitempty"`
	// Since is a step of Client's, before whose start nothing counts.
	Since string `yaml:"since,omitempty"`
	// Nth counts the events that match, from 1. Zero is the first too.
	Nth int `yaml:"nth,omitempty"`
}

// Message returns the name of the message that t waits for, or "". It may be called on nil.
func (t *Trigger) Message() string {
	if t == nil {
		return ""
	}
	return cmp.Or(t.Request, t.Reply)
}

func (t Trigger) matches(e Event) bool {
	if t.Client != nil && *t.Client != e.Client {
		return false
	}
	if m, name := e.Message, t.Message(); m != nil {
		return m.Reply == (t.Reply != "") && (name == m.Name || name == Any && m.Class == wire.Traffic) &&
			cmp.Or(t.During, e.During) == e.During && cmp.Or(t.Server, e.Server) == e.Server
	}
	return t.Message() == "" && t.Before == e.Before && t.After == e.After && t.Fault == e.Fault && t.Healed == e.Healed
}

func (t Trigger) String() string {
	who := "any client"
	if t.Client != nil {
		who = fmt.Sprintf("client %d", *t.Client)
	}
	var more string
	if t.Nth > 1 {
		more = fmt.Sprintf(" number %d", t.Nth)
	}
	if t.During != "" {
		more += " during " + t.During
	}
	if t.Since != "" {
		more += " since " + t.Since
	}
	if t.Server != "" {
		more += " on " + t.Server
	}
	switch {
	case t.Fault != "":
		return fmt.Sprintf("the start of fault %q", t.Fault)
	case t.Healed != "":
		return fmt.Sprintf("the healing of fault %q", t.Healed)
	case t.Request != "":
		return fmt.Sprintf("%s's request %q%s", who, t.Request, more)
	case t.Reply != "":
		return fmt.Sprintf("the reply to %s's %q%s", who, t.Reply, more)
	case t.Before != "":
		return fmt.Sprintf("the start of %s's %s%s", who, t.Before, more)
	}
	return fmt.Sprintf("the end of %s's %s%s", who, t.After, more)
}

// Board is where events meet the triggers that wait for them. Its zero value is ready, and safe for concurrent use.
type Board struct {
	mu      sync.Mutex
	watches []*watch
	seen    map[sighting]int
}

type watch struct {
	trigger Trigger
	begun   bool
	seen    int
	action  func(Event)
	done    chan struct{}
}

// sighting is an event, as it is counted to explain a trigger that never fired.
type sighting struct {
	client              int
	after, name, during string
	reply               bool
}

// On has action, which may be nil, run once, inside the Announce of the event that t picks out from now on.
// The channel closes when every action on that event has finished.
func (b *Board) On(t Trigger, action func(Event)) <-chan struct{} {
	w := &watch{trigger: t, action: action, done: make(chan struct{})}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.watches = append(b.watches, w)
	return w.done
}

// first is like On, but action runs ahead of those given so far.
func (b *Board) first(t Trigger, action func(Event)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.watches = slices.Insert(b.watches, 0, &watch{trigger: t, action: action, done: make(chan struct{})})
}

// Announce runs the actions that e triggers, in the order they were given, and only then wakes those who wait for it.
// So a fault is in place before the announcer, or anyone who waits for e, goes on.
func (b *Board) Announce(e Event) {
	var due []*watch
	b.mu.Lock()
	b.count(e)
	b.watches = slices.DeleteFunc(b.watches, func(w *watch) bool {
		w.begun = w.begun || w.trigger.Since == "" || (Trigger{Client: w.trigger.Client, Before: w.trigger.Since}).matches(e)
		if !w.begun || !w.trigger.matches(e) {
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
			w.action(e)
		}
	}
	for _, w := range due {
		close(w.done)
	}
}

func (b *Board) count(e Event) {
	if b.seen == nil {
		b.seen = map[sighting]int{}
	}
	if e.Message != nil {
		b.seen[sighting{client: e.Client, name: e.Message.Name, during: e.During, reply: e.Message.Reply}]++
	} else if e.After != "" {
		b.seen[sighting{client: e.Client, after: e.After}]++
	}
}

// instead says what came from t's client, of the sort that t waits for. It is "" for a trigger on a fault.
func (b *Board) instead(t Trigger) string {
	if t.Fault != "" || t.Healed != "" {
		return ""
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	counts := map[string]int{}
	for s, n := range b.seen {
		switch {
		case t.Client != nil && *t.Client != s.client || (s.name != "") != (t.Message() != "") || s.reply != (t.Reply != ""):
		case s.during != "":
			counts[s.name+" during "+s.during] += n
		default:
			counts[s.after+s.name] += n
		}
	}
	var list []string
	for _, text := range slices.Sorted(maps.Keys(counts)) {
		list = append(list, fmt.Sprintf("%s ×%d", text, counts[text]))
	}
	return "; seen instead: " + cmp.Or(strings.Join(list, ", "), "nothing")
}
