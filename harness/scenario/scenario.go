// Package scenario is the file format that describes a run: its types, their validation, and the time scale.
//
// docs/scenarios.md is the reference for each field.
package scenario

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/faults"
)

// Version is the newest format that this package reads, and the one that it writes.
const Version = 1

// Scenario is an incident, in the durations that it had in production. Start from New or Parse.
type Scenario struct {
	Version  int    `yaml:"version"`
	Name     string `yaml:"name,omitempty"`
	Story    string `yaml:"story,omitempty"`
	Topology string `yaml:"topology"`
	// Nodes is the size of a topology that has several. Zero is its default.
	Nodes int `yaml:"nodes,omitempty"`
	// TimeScale is the most that its durations may be divided by. Zero is as much as keeps the outcome.
	TimeScale int            `yaml:"time_scale,omitempty"`
	Lock      Lock           `yaml:"lock"`
	Workload  Workload       `yaml:"workload"`
	Faults    []faults.Fault `yaml:"faults,omitempty"`
	// Expect must all be found. With none, the run must be safe.
	Expect []checkers.Kind `yaml:"expect,omitempty"`
	// Never must not be found.
	Never []checkers.Kind `yaml:"never,omitempty"`

	// places maps a field's path to where it was given, for errors.
	places map[string]string
}

// Lock says which lock the clients use.
type Lock struct {
	Kind  string        `yaml:"kind"`
	Lease time.Duration `yaml:"lease"`
	// Timeout is how long a client waits for a server's reply. Zero is two leases.
	Timeout time.Duration `yaml:"timeout,omitempty"`
	// Fair holds it to first come, first served.
	Fair bool `yaml:"fair,omitempty"`
}

// ReplyTimeout is Timeout, or its default.
func (l Lock) ReplyTimeout() time.Duration { return cmp.Or(l.Timeout, 2*l.Lease) }

// Workload says what the clients do.
type Workload struct {
	Kind    string `yaml:"kind"`
	Clients int    `yaml:"clients"`
	// Threads is how many clients share one process, with its links. Zero is one.
	Threads int `yaml:"threads,omitempty"`
	// Rounds is how many times each client goes through its steps.
	Rounds int    `yaml:"rounds"`
	Start  string `yaml:"start"`
	Stock  int64  `yaml:"stock"`
	// Downstream is how long a call takes.
	Downstream time.Duration `yaml:"downstream"`
	// Fencing makes the resource refuse a read or write under a lower token than it has seen.
	Fencing bool   `yaml:"fencing,omitempty"`
	Steps   []Step `yaml:"steps"`
	// StepsOf replaces Steps for single clients.
	StepsOf map[int][]Step `yaml:"steps_of,omitempty"`
}

// How the clients start.
const (
	// Staggered gives client 0 the first try at the lock.
	Staggered = "staggered"
	Together  = "together"
)

// StepsFor returns what one client does in each round.
func (w Workload) StepsFor(client int) []Step {
	if steps, ok := w.StepsOf[client]; ok {
		return steps
	}
	return w.Steps
}

// Has reports whether any client takes a step that passes the test.
func (w Workload) Has(test func(Step) bool) bool {
	for client := range w.Clients {
		if slices.ContainsFunc(w.StepsFor(client), test) {
			return true
		}
	}
	return false
}

// Nests reports whether any client acquires while it holds the lock.
func (w Workload) Nests() bool {
	for _, steps := range w.stepLists() {
		depth := 0
		for _, step := range steps {
			if depth += step.nesting(); depth > 1 {
				return true
			}
		}
	}
	return false
}

// Step is one thing that a client does. In a file, a bare word is a step with only Do.
type Step struct {
	Do string `yaml:"do"`
	// Name lets a trigger refer to this step alone. Its end always comes: also if it fails, is skipped, or its client dies.
	Name string `yaml:"name,omitempty"`
	// For is how long to keep trying to acquire, how long this call takes, or how long to wait or keep.
	For *time.Duration `yaml:"for,omitempty"`
	// Until is the event that ends a wait or a keep, if it comes before For is over.
	Until *faults.Trigger `yaml:"until,omitempty"`
	// Every makes an acquire out of single tries, this far apart, so that the lock itself never waits.
	Every time.Duration `yaml:"every,omitempty"`
	// Shared asks for a reader's hold.
	Shared bool `yaml:"shared,omitempty"`
	// Else says what follows if the step fails.
	Else string `yaml:"else,omitempty"`
}

func (s Step) nesting() int { return map[string]int{Acquire: 1, Release: -1}[s.Do] }

// What can follow a step that fails.
const (
	// Skip leaves out the rest of the round, but for its releases. It is the default.
	Skip = "skip"
	GoOn = "go-on"
	// Stop ends the run, which then cannot be safe.
	Stop = "stop"
)

// The steps.
const (
	Acquire = "acquire"
	Read    = "read"
	Call    = "call"
	Write   = "write"
	Extend  = "extend"
	Release = "release"
	Wait    = "wait"
	Keep    = "keep"
)

// Try is not a step but a trigger can name it: one attempt within an acquire, whatever its outcome.
const Try = "try"

// Downstream is the target that stands for the link to the downstream service.
const Downstream = "downstream"

// ClientTarget returns the number in a target such as "client-0".
func ClientTarget(on string) (client int, ok bool) {
	digits, ok := strings.CutPrefix(on, "client-")
	client, err := strconv.Atoi(digits)
	return client, ok && err == nil && client >= 0
}

// New returns a scenario with every default filled in. It still needs a topology and a lock.
func New(name string) Scenario {
	return Scenario{Version: Version, Name: name, Workload: Workload{
		Kind: "stock", Clients: 2, Rounds: 1, Start: Staggered, Stock: 100,
		Steps: []Step{{Do: Acquire}, {Do: Read}, {Do: Call}, {Do: Write}, {Do: Release}},
	}}
}

// YAML writes the scenario as a file that Parse reads back the same.
func (s Scenario) YAML() ([]byte, error) {
	// The library leaves some text unquoted that it then cannot read.
	quoted := yaml.CustomMarshaler(func(text string) ([]byte, error) {
		if plainText.MatchString(text) {
			return yaml.Marshal(text)
		}
		return []byte(strconv.Quote(text)), nil
	})
	return yaml.MarshalWithOptions(s, yaml.IndentSequence(true), quoted)
}

var plainText = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)

// Error is a fault in a scenario.
type Error struct {
	// Place is FILE:LINE:COLUMN, a --set argument, or the scenario's name.
	Place string
	Err   error
}

func (e *Error) Error() string { return e.Place + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// ErrorAt blames the field at path, such as "faults.0.do", or else the nearest field around it that was given.
func (s Scenario) ErrorAt(path string, err error) error {
	for at := path; ; at = at[:max(0, strings.LastIndexByte(at, '.'))] {
		if place, ok := s.places[at]; ok {
			return &Error{place, err}
		}
		if at == "" {
			return &Error{s.Name + ": " + path, err}
		}
	}
}

func (s Scenario) errorf(path, format string, args ...any) error {
	return s.ErrorAt(path, fmt.Errorf(format, args...))
}
