package checkers_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/checkers/history"
)

// published is a history from a real Jepsen run, with the verdict that its authors give it.
type published struct {
	path, model string
	valid       bool
}

// etcdLogs are in Porcupine's module, whose tests state their verdicts.
func etcdLogs(t testing.TB) []published {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/anishathalye/porcupine").Output()
	if err != nil {
		t.Fatal(err)
	}
	dir := strings.TrimSpace(string(out))
	var all []published
	for _, m := range regexp.MustCompile(`checkJepsen\(t, (\d+), (true|false)\)`).FindAllStringSubmatch(string(read(t, filepath.Join(dir, "porcupine_test.go"))), -1) {
		n, _ := strconv.Atoi(m[1])
		all = append(all, published{filepath.Join(dir, fmt.Sprintf("test_data/jepsen/etcd_%03d.log", n)), "register", m[2] == "true"})
	}
	if len(all) != 102 {
		t.Fatalf("found %d logs, want 102", len(all))
	}
	return all
}

// knossosFiles are Knossos's data/MODEL/VERDICT/*.edn, where KNOSSOS_DATA names such a folder.
func knossosFiles() []published {
	var all []published
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("KNOSSOS_DATA"), "*", "*", "*.edn"))
	for _, path := range paths {
		dir := filepath.Dir(path)
		if model := strings.TrimPrefix(filepath.Base(filepath.Dir(dir)), "cas-"); slices.Contains(checkers.Models(), model) {
			all = append(all, published{path, model, filepath.Base(dir) == "good"})
		}
	}
	return all
}

func read(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestPublishedVerdicts(t *testing.T) {
	for name, files := range map[string][]published{"etcd": etcdLogs(t), "knossos": knossosFiles()} {
		t.Run(name, func(t *testing.T) {
			if len(files) == 0 {
				t.Skip("KNOSSOS_DATA names no histories")
			}
			for _, f := range files {
				h, want := parse(t, read(t, f.path)), checkers.Violated
				if !slices.ContainsFunc(h.Ops, func(op history.Op) bool { return op.Outcome == history.OK }) {
					want = checkers.Inconclusive
				} else if f.valid {
					want = checkers.Safe
				}
				for _, h.Header.Model = range []string{f.model, ""} {
					if report := checkers.Check(t.Context(), h); report.Verdict != want || len(report.Warnings) > 0 {
						t.Errorf("%s: got %+v, want %v", f.path, report, want)
					}
				}
			}
		})
	}
}

// BenchmarkPublished reports how many times faster than plain Porcupine the files are read and checked: all together, and the worst one.
func BenchmarkPublished(b *testing.B) {
	files := append(etcdLogs(b), knossosFiles()...)
	best := make([][2]time.Duration, len(files))
	for b.Loop() {
		for i, f := range files {
			text := read(b, f.path)
			for range 5 {
				for j, check := range []func(context.Context, *history.History) checkers.Report{checkers.Check, checkers.CheckPlain} {
					start := time.Now()
					h := parse(b, text)
					h.Header.Model = f.model
					check(b.Context(), h)
					if took := time.Since(start); best[i][j] == 0 || took < best[i][j] {
						best[i][j] = took
					}
				}
			}
		}
	}
	var ours, plain, behind time.Duration
	slower := 0
	for _, t := range best {
		if ours, plain, behind = ours+t[0], plain+t[1], max(behind, t[0]-t[1]); t[0] > t[1] {
			slower++
		}
	}
	b.ReportMetric(float64(ours.Microseconds())/1000, "ms-in-all")
	b.ReportMetric(plain.Seconds()/ours.Seconds(), "times-faster")
	b.ReportMetric(float64(slower), "files-slower")
	b.ReportMetric(float64(behind.Microseconds()), "µs-behind-at-worst")
}
