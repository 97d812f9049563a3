package page

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/internal/report"
)

// indexFile lists many results.
const indexFile = "index.html"

// maxRows is for each status, so that no number of passes can crowd out a failure.
const maxRows = 1000

var statusNames = [...]string{result.Failed: "failed", result.NoVerdict: "inconclusive", result.Passed: "passed"}

// Index gathers runs, verifications and searches for a page that links to theirs. Its zero value is ready, and its size is bounded.
type Index struct {
	tally result.Tally
	rows  [len(result.Tally{})][]row
}

type row struct {
	// Status chooses the row's sign and colour.
	Status, Outcome, Name, What, Fix string
	Link                             string
	dir                              string
}

// indexView is what index.html is given.
type indexView struct {
	Status, Heading string
	Rows            []row
	Omitted         int
	// Printed is the same report as the terminal has it.
	Printed []string
}

// Add records a result.
func (x *Index) Add(j result.Judged) {
	status := j.Status()
	if x.tally[status]++; x.tally[status] > maxRows {
		return
	}
	r := row{Status: statusNames[status], Outcome: statusNames[status]}
	switch j := j.(type) {
	case result.Result:
		r.Name, r.dir = j.Scenario, j.Dir
		if r.Outcome = j.Verdict.String(); j.AsExpected {
			r.Outcome += ", as expected"
		}
		r.What, r.Fix = explain(j)
	case result.Verification:
		r.Name, r.What, r.dir = "verify "+j.Lock, printed(j)[0], j.Dir
	case result.Exploration:
		r.Name, r.What, r.dir = "explore "+j.Lock, printed(j)[0], j.Dir
	}
	x.rows[status] = append(x.rows[status], r)
}

func explain(r result.Result) (what, fix string) {
	texts := slices.Concat(r.Unmet, r.Reasons)
	if causes := r.Diagnosis.Causes; len(causes) > 0 {
		texts, fix = append(texts, causes[0].Summary), causes[0].Remedy
	} else if len(r.Violations) > 0 {
		texts = append(texts, r.Violations[0].Message)
	}
	return cmp.Or(strings.Join(texts, "; "), r.Lock+" on "+r.Topology), fix
}

// Len is how many results were added.
func (x *Index) Len() int { return x.tally.Total() }

// Save writes index.html into dir, which it makes if need be, and returns the file's path. The failures come first.
func (x *Index) Save(dir string) (string, error) {
	t := x.tally
	v := indexView{
		Status:  statusNames[t.Status()],
		Heading: t.String(),
		Rows:    slices.Concat(x.rows[result.Failed], x.rows[result.NoVerdict], x.rows[result.Passed]),
	}
	v.Omitted = x.Len() - len(v.Rows)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	path := result.Folder(dir).Path(indexFile)
	if isUsersOwn(path) {
		return "", fmt.Errorf("%s is not one of chaoslock's pages, so it will not be replaced", path)
	}
	return path, v.save(result.Folder(dir), indexFile)
}

// isUsersOwn reports whether path is a file that does not begin as our pages do.
func isUsersOwn(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 256))
	return !bytes.Contains(start, []byte(`<meta name="generator" content="chaoslock">`))
}

func (v indexView) save(f result.Folder, file string) error {
	var above string
	for i, r := range v.Rows {
		if v.Rows[i].Link = link(string(f), r.dir); r.Fix != "" && r.Fix == above {
			v.Rows[i].Fix = "the same."
		}
		above = r.Fix
	}
	return render(f, file, "index.html", v)
}

// link is the relative address of the page in dir, or "" if there is none.
func link(from, dir string) string {
	to := result.Folder(dir).Path(result.PageFile)
	if info, err := os.Lstat(to); dir == "" || err != nil || !info.Mode().IsRegular() {
		return ""
	}
	from, _ = filepath.Abs(from) // if either fails, so does Rel
	to, _ = filepath.Abs(to)
	path, err := filepath.Rel(from, to)
	if err != nil {
		return ""
	}
	return (&url.URL{Path: filepath.ToSlash(path)}).String()
}

// printed returns the lines that the terminal has for j. The first is its verdict.
func printed(j result.Judged) []string {
	var b strings.Builder
	_ = report.Text(&b, j) // a Builder takes every write
	return strings.Split(strings.TrimSpace(b.String()), "\n")
}

func probeRow(p result.Probe) row {
	r := row{Status: statusNames[p.Status()], Outcome: strings.TrimSuffix(p.Outcome.String()+": "+p.Kind, ": "), Name: p.Name, What: cmp.Or(p.What, p.Story), Fix: p.Fix, dir: p.Dir}
	if p.Accepted {
		r.Outcome = "accepted " + r.Outcome
	}
	if p.Accepted || p.Outcome == result.Limit || p.Outcome == result.Skipped {
		r.Status = "noted"
	}
	return r
}

func probeRows(v result.Verification) (rows []row) {
	for _, outcome := range result.WorstFirst() {
		for _, p := range v.Probes {
			if p.Outcome == outcome {
				rows = append(rows, probeRow(p))
			}
		}
	}
	return rows
}

func findingRows(e result.Exploration) (rows []row) {
	for _, f := range e.Findings {
		rows = append(rows, probeRow(f.Probe))
	}
	for _, f := range e.Unconfirmed {
		r := probeRow(f.Probe)
		r.Status, r.Outcome = statusNames[result.NoVerdict], "unconfirmed: "+f.Kind
		rows = append(rows, r)
	}
	for _, f := range slices.Concat(e.Limits, e.Doubts) {
		rows = append(rows, probeRow(f.Probe))
	}
	return rows
}
