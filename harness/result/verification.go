package result

import (
	"fmt"
	"slices"
)

// VerificationFile lists the probes, in a folder that has one run's folder for each.
const VerificationFile = "verify.json"

// Outcome is what a probe showed. Its zero value is Inconclusive.
type Outcome uint8

// The outcomes; docs/verify.md defines them.
const (
	Inconclusive Outcome = iota
	Pass
	Defect
	Limit
	Skipped
)

var outcomeNames = []string{"inconclusive", "pass", "defect", "limit", "skipped"}

func (o Outcome) String() string { return outcomeNames[o] }

// MarshalText writes the outcome's name.
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText reads an outcome's name.
func (o *Outcome) UnmarshalText(text []byte) error {
	i := slices.Index(outcomeNames, string(text))
	if i < 0 {
		return fmt.Errorf("no outcome %q", text)
	}
	*o = Outcome(i)
	return nil
}

// Probe is one probe's outcome.
type Probe struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	// Accepted marks a defect that was named as known.
	Accepted bool `json:"accepted,omitempty"`
	// Kind is a kind of violation, or "feature" for a declared one that fails.
	Kind string `json:"kind,omitempty"`
	// Story is what the probe does, What is what came of it, and Fix the usual remedy.
	Story   string  `json:"story,omitempty"`
	What    string  `json:"what,omitempty"`
	Fix     string  `json:"fix,omitempty"`
	Seconds float64 `json:"seconds"`
	Dir     string  `json:"dir"`
}

// Fails reports whether p is a defect that was not accepted.
func (p Probe) Fails() bool { return p.Outcome == Defect && !p.Accepted }

// Verification is every probe's outcome for one lock.
type Verification struct {
	Version  int      `json:"version"`
	Lock     string   `json:"lock"`
	Topology string   `json:"topology"`
	Runtime  string   `json:"runtime"`
	Features []string `json:"features"`
	LeaseMS  int64    `json:"lease_ms"`
	Seconds  float64  `json:"seconds"`
	Dir      string   `json:"dir"`
	Probes   []Probe  `json:"probes"`
}

// Fails reports whether any probe does.
func (v Verification) Fails() bool { return slices.ContainsFunc(v.Probes, Probe.Fails) }

// Count is how many probes had the outcome.
func (v Verification) Count(o Outcome) (n int) {
	for _, p := range v.Probes {
		if p.Outcome == o {
			n++
		}
	}
	return n
}

// Settled reports whether some probe ran, and none was inconclusive.
func (v Verification) Settled() bool {
	return v.Count(Inconclusive) == 0 && v.Count(Skipped) < len(v.Probes)
}
