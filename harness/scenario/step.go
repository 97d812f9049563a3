package scenario

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/chaoslock/chaoslock/faults"
)

// Step is one thing that a client does. In a file, a bare word is a step with only Do.
type Step struct {
	Do string `yaml:"do"`
	// Name lets a trigger refer to this step alone. Its end always comes: also if it fails, is skipped, or its client dies.
	Name string `yaml:"name,omitempty"`
	// Key is the lock, or the data, in place of the order's own.
	Key string `yaml:"key,omitempty"`
	// Mode is the kind of hold that an acquire asks for, or that a release is for.
	Mode string `yaml:"mode,omitempty"`
	// For is how long to keep trying to acquire, how long this call takes, or how long to wait or keep.
	For *time.Duration `yaml:"for,omitempty"`
	// Until is the event that ends a wait or a keep, if it comes before For is over.
	Until *faults.Trigger `yaml:"until,omitempty"`
	// Every makes an acquire out of single tries, this far apart, so that the lock itself never waits.
	Every time.Duration `yaml:"every,omitempty"`
	// ForUpdate is what a read or a check locks in the database.
	ForUpdate string `yaml:"for_update,omitempty"`
	// Versioned says when a write is refused if the row has changed since its read.
	Versioned string `yaml:"versioned,omitempty"`
	// Else says what follows if the step fails.
	Else string `yaml:"else,omitempty"`
}

// The steps.
const (
	Acquire = "acquire"
	Extend  = "extend"
	Keep    = "keep"
	Release = "release"
	Begin   = "begin"
	Commit  = "commit"
	Read    = "read"
	Write   = "write"
	Check   = "check"
	Work    = "work"
	Record  = "record"
	Call    = "call"
	Wait    = "wait"
)

// Try is not a step but a trigger can name it: one attempt within an acquire, whatever its outcome.
const Try = "try"

// stepFields gives each step the fields that it takes, besides name and else.
var stepFields = map[string][]string{
	Acquire: {"key", "mode", "for", "every"},
	Extend:  {"key"},
	Keep:    {"key", "for", "until"},
	Release: {"key", "mode"},
	Begin:   nil,
	Commit:  nil,
	Read:    {"key", "for_update"},
	Write:   {"key", "versioned"},
	Check:   {"for_update"},
	Work:    nil,
	Record:  nil,
	Call:    {"for"},
	Wait:    {"for", "until"},
}

// The modes. An optimistic hold keeps nobody out, and its release fails if a writer has been in.
const (
	Exclusive  = "exclusive"
	Shared     = "shared"
	Optimistic = "optimistic"
)

// What a statement locks: the row, by its key; every row, since it finds its own by a column with no index; or all keys from its own on.
const (
	Row   = "row"
	Scan  = "scan"
	Range = "range"
)

// When a write checks the row's version.
const (
	Always      = "always"
	WithoutLock = "without-lock"
)

// What can follow a step that fails.
const (
	// Skip leaves out the rest of the round, but for its releases. It is the default.
	Skip = "skip"
	GoOn = "go-on"
	// Retry skips, and then takes the round again for the same order.
	Retry = "retry"
	// Degrade goes on without the lock as soon as its service fails. It skips if the lock is merely taken.
	Degrade = "degrade"
	// Stop ends the run, which then cannot be safe.
	Stop = "stop"
)

// Binding ties a step to the hold that it is for.
type Binding struct {
	// Acquire is the place of that hold's step in the list, or -1.
	Acquire int
	// Nested says that an acquire comes within another of its key, and Outer that a release is not for the newest of those.
	Nested, Outer bool
}

// Bind takes an extend, keep or release to be for the newest open acquire that has its key and mode, if it gives those.
// It also counts the acquires that are never released.
func Bind(steps []Step) (bindings []Binding, unreleased int) {
	var open []int
	for i, step := range steps {
		b := Binding{Acquire: -1}
		sameKey := func(key string) func(int) bool { return func(at int) bool { return steps[at].Key == key } }
		switch step.Do {
		case Acquire:
			nested := slices.ContainsFunc(open, func(at int) bool { return mayBeOneKey(steps[at].Key, step.Key) })
			b, open = Binding{Acquire: i, Nested: nested}, append(open, i)
		case Extend, Keep, Release:
			for place, at := range slices.Backward(open) {
				if a := steps[at]; (step.Key == "" || step.Key == a.Key) && (step.Mode == "" || step.Mode == cmp.Or(a.Mode, Exclusive)) {
					if b.Acquire = at; step.Do == Release {
						b.Outer, open = slices.ContainsFunc(open[place+1:], sameKey(a.Key)), slices.Delete(open, place, place+1)
					}
					break
				}
			}
		}
		bindings = append(bindings, b)
	}
	return bindings, len(open)
}

// mayBeOneKey allows for a key that spells out what may be the order's own.
func mayBeOneKey(a, b string) bool {
	return a == b || (a == "" || b == "") && (strings.HasPrefix(a+b, "sku:") || strings.HasPrefix(a+b, "job:"))
}
