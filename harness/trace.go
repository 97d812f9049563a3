package harness

import (
	"cmp"
	"slices"
	"sync"

	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/faults/wire"
	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/harness/workload"
)

// maxTrace bounds the messages that are listed for one trial.
const maxTrace = 10_000

// Observation is what a trial showed of its lock, besides the verdict.
type Observation struct {
	lock.Abilities
	workload.Outcome
	// Void says that the host did not keep up, so that nothing can be concluded.
	Void bool
	// Messages are in the order in which they reached the gates.
	Messages []Message
}

// Message is a request or a reply between a client and a server.
type Message struct {
	wire.Message
	Reply  bool
	Client int
	Server string
	// Since is the last named step that the client had begun.
	Since string
}

type trace struct {
	mu       sync.Mutex
	messages []Message
}

// add and list may be called on nil.
func (t *trace) add(m Message) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.messages) < maxTrace {
		t.messages = append(t.messages, m)
	}
}

func (t *trace) list() []Message {
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.messages)
}

// tap announces a client's messages, if anything waits for them. Otherwise its links need not parse them.
// If as is given, it is the name of their server.
func (t *trial) tap(id int, as string) func(string, *faults.Message) {
	wanted := t.trace != nil
	for _, trigger := range t.Triggers() {
		wanted = wanted || trigger.Message() != ""
	}
	if !wanted {
		return nil
	}
	return func(server string, m *faults.Message) {
		server = cmp.Or(as, server)
		kind, name := t.clients[id].Step()
		t.trace.add(Message{Message: m.Message, Reply: m.Reply, Client: id, Server: server, Since: name})
		t.board.Announce(faults.Event{Client: id, Message: m, Server: server, During: kind})
	}
}
