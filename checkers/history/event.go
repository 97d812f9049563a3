// Package history records what each client saw, and reads such records back as operations.
//
// On disk a history is JSON Lines in Jepsen's vocabulary; docs/history.md describes the format.
package history

import (
	"slices"
	"time"
)

// Version is the format that a Recorder writes, and the newest that Read accepts.
const Version = 1

// Header is a history's optional first line: what checking needs beyond the events.
type Header struct {
	Version int           `json:"chaoslock"`
	Model   string        `json:"model,omitempty"`
	Lease   time.Duration `json:"lease,omitempty"`
	// Renews says that the lock renews its lease unasked.
	Renews bool `json:"renews,omitempty"`
	// ReportsLoss says that a holder is told, by a Lost event, when its lock is gone.
	ReportsLoss bool `json:"reports_loss,omitempty"`
	// MinHold is how long the lock may stay taken, on purpose, after a release.
	MinHold time.Duration `json:"min_hold,omitempty"`
	// Permits is how many holders a semaphore allows at once.
	Permits int `json:"permits,omitempty"`
	// Fair says that the lock is held to first come, first served.
	Fair bool `json:"fair,omitempty"`
	// Stock says that each write deducts one item from this many.
	Stock *int64 `json:"stock,omitempty"`
	// Once says that each key is a job whose work must be done once, and that a read counts how often it was.
	Once bool `json:"once,omitempty"`
	// Backlog is the most orders that may have arrived and not yet started.
	Backlog int `json:"backlog,omitempty"`
	// TimeScale is how many times faster than its story the run went.
	TimeScale float64 `json:"time_scale,omitempty"`
	// Servers names the lock's servers, and Threads is how many clients, numbered one after another, share a process.
	Servers []string `json:"servers,omitempty"`
	Threads int      `json:"threads,omitempty"`
	// Run says that a harness wrote the history, which is then whole only if it has an End note.
	Run bool `json:"run,omitempty"`
}

// Type says where an event stands in its operation.
type Type uint8

// An operation is an Invoke, then one of the other three.
const (
	Invoke Type = iota
	OK          // it took effect
	Fail        // it certainly had no effect
	Info        // it may have taken effect, then or later
)

var typeNames = [...]string{"invoke", "ok", "fail", "info"}

func (t Type) String() string { return typeNames[t] }

// Func is what an operation does.
type Func uint8

// The functions. Other stands for any that no checker looks at.
const (
	Other Func = iota
	Acquire
	Release
	Extend
	Lost
	Read
	Write
	CAS
	Call
	Alive
	Queued
	Begin
	Commit
	Rollback
	Check
	Work
	Record
	Arrived
	Started
)

var funcNames = [...]string{
	"other", "acquire", "release", "extend", "lost", "read", "write", "cas", "call", "alive", "queued",
	"begin", "commit", "rollback", "check", "work", "record", "arrived", "started",
}

func (f Func) String() string { return funcNames[f] }

// instant reports whether f is a single event, which may come while an operation is in flight.
func (f Func) instant() bool {
	return f == Lost || f == Alive || f == Queued || f == Arrived || f == Started
}

// The processes that are not clients.
const (
	// Auditor reads the guarded data once the clients are done.
	Auditor = -1
	// Arrivals brings the orders that a pool of workers serves.
	Arrivals = -2
)

// Event is one thing that a client did or saw.
type Event struct {
	Process int
	Type    Type
	F       Func
	Key     string
	Mode    Mode
	// Value is a write's argument or a read's result.
	Value *int64
	// Token is a fencing token, or 0.
	Token int64
	// ValidUntil is how long the lock vouches for a grant, or the zero time.
	ValidUntil time.Time
	Error      string
}

// The names under which a history has Auditor and Arrivals.
const (
	AuditorName  = "auditor"
	ArrivalsName = "arrivals"
)

// The notes that a harness adds to a history, as the F of a Nemesis event.
const (
	Effect = "effect" // proof that a fault took effect
	Doubt  = "doubt"  // a reason why the history cannot show safety
	Void   = "void"   // a reason why it shows nothing at all
	End    = "end"    // the run is over
)

// Nemesis is a fault beginning or ending, or a note from the harness.
// A fault's event describes the whole system from then until the next one.
type Nemesis struct {
	Time  int64
	Line  int
	F     string
	Value string
	Firing
	State
}

// Firing says which fault an event belongs to, and what that is done to.
type Firing struct {
	// Fault counts a run's faults from 1. It is 0 for a note, and where the history does not say.
	Fault int
	// On names servers, links such as downstream, and clients as client-N.
	On []string
	// Lasts says that it stays in force until it is healed, and LosesData that a server comes back from it empty.
	Lasts, LosesData bool
}

// State says whom the faults in force are acting on.
type State struct {
	// Touched names the clients that a fault is acting on, or on whose links or servers. Nil means every client.
	Touched []string
	// CutOff names those of them that cannot reach a quorum. Nil means all of them.
	CutOff []string
	// Paused names the clients that are frozen.
	Paused []string
	// Degraded says that the servers lack a quorum.
	Degraded bool

	// sorted says that the lists are, as Parse leaves them. They can have 100,000 names, and are searched for each hold.
	sorted bool
}

func (s State) lists(names []string, process string) bool {
	if !s.sorted {
		return slices.Contains(names, process)
	}
	_, found := slices.BinarySearch(names, process)
	return found
}

// Pauses reports whether the named process is frozen.
func (s State) Pauses(process string) bool { return s.lists(s.Paused, process) }

// IsNote reports whether n is a note, and so says nothing of the system's state.
func (n Nemesis) IsNote() bool {
	return n.F == Effect || n.F == Doubt || n.F == Void || n.F == End
}

// Touches reports whether a fault is acting on the named process.
func (s State) Touches(process string) bool {
	return s.Touched == nil || s.lists(s.Touched, process)
}

// Blocks reports whether a fault may keep the named process from getting a free lock.
func (s State) Blocks(process string) bool {
	return s.Degraded || s.Touches(process) && (s.CutOff == nil || s.lists(s.CutOff, process))
}
