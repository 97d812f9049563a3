package result_test

import (
	"path/filepath"
	"reflect"
	"testing"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/harness/result"
)

func TestJudge(t *testing.T) {
	type kinds = []checkers.Kind
	overlap := checkers.Report{Verdict: checkers.Violated, Violations: []checkers.Violation{{Kind: checkers.Overlap}}}
	for name, c := range map[string]struct {
		report        checkers.Report
		expect, never kinds
		want          bool
	}{
		"safe":                  {checkers.Report{Verdict: checkers.Safe}, nil, nil, true},
		"safe, but expected to": {checkers.Report{Verdict: checkers.Safe}, kinds{checkers.Overlap}, nil, false},
		"inconclusive":          {checkers.Report{}, nil, nil, false},
		"violated":              {overlap, nil, kinds{checkers.Stuck}, false},
		"as predicted":          {overlap, kinds{checkers.Overlap}, kinds{checkers.Stuck}, true},
		"one is missing":        {overlap, kinds{checkers.Overlap, checkers.Stuck}, nil, false},
		"one is forbidden":      {overlap, kinds{checkers.Overlap}, kinds{checkers.Overlap}, false},
	} {
		r := result.Result{Report: c.report}
		if r.Judge(c.expect, c.never); r.AsExpected != c.want {
			t.Errorf("%s: as expected is %v, with %q", name, r.AsExpected, r.Unmet)
		}
	}
}

func TestFoldersAreDistinctAndStayUnderOut(t *testing.T) {
	out := t.TempDir()
	seen := map[result.Folder]bool{}
	for range 3 {
		folder, err := result.NewFolder(out, "../../etc/x")
		if err != nil || seen[folder] || filepath.Dir(string(folder)) != out {
			t.Fatalf("got %q, %v", folder, err)
		}
		seen[folder] = true
		want := result.Result{Version: result.Version, Report: checkers.Report{Verdict: checkers.Violated}, Dir: string(folder)}
		if err := folder.Save(want); err != nil {
			t.Fatal(err)
		}
		if got, err := folder.Load(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("read back %+v, %v", got, err)
		}
	}
}
