package result

import "slices"

// Row is one lock in the matrix.
type Row struct {
	Lock    string `json:"lock"`
	Runtime string `json:"runtime"`
	Cells   []Cell `json:"faults"`
	// PerSecond and Latency are of acquisitions that meet no rival.
	PerSecond float64 `json:"acquisitions_per_second"`
	Latency   Spread  `json:"latency"`
}

// Cell is the worst outcome among the probes of one class of fault.
type Cell struct {
	Class    string  `json:"class"`
	Topology string  `json:"topology,omitempty"`
	Probes   int     `json:"probes"`
	Outcome  Outcome `json:"outcome"`
	// Kind, Probe and Dir are those of the first probe with that outcome.
	Kind  string `json:"kind,omitempty"`
	Probe string `json:"probe,omitempty"`
	Dir   string `json:"dir,omitempty"`
}

// WorstFirst lists the outcomes.
func WorstFirst() []Outcome { return []Outcome{Defect, Inconclusive, Limit, Pass, Skipped} }

// Add counts one more probe.
func (c *Cell) Add(topology string, p Probe) {
	if c.Probes++; slices.Index(WorstFirst(), p.Outcome) < slices.Index(WorstFirst(), c.Outcome) {
		c.Topology, c.Outcome, c.Kind, c.Probe, c.Dir = topology, p.Outcome, p.Kind, p.Name, p.Dir
	}
}
