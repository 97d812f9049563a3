//go:build chaos

package main

import (
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/testcontainers/testcontainers-go"

	"github.com/chaoslock/chaoslock/checkers/history"
	"github.com/chaoslock/chaoslock/harness/cluster"
	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/internal/testpool"
)

// unhurried holds the lock for far longer than a test takes.
func unhurried(more ...string) []string {
	return append([]string{"lease-renewed", "--time-scale", "1"}, more...)
}

func (m machine) wantNoVerdict(c *child, message string) {
	m.Helper()
	if m.wantStatus(c, statusNoVerdict); !strings.Contains(c.stderr.String(), message) || c.stdout.Len() > 0 {
		m.Errorf("want no result, and an error with %q; got %s\n%s", message, &c.stdout, &c.stderr)
	}
}

// wantCutShort is for a run that had begun. Its history must say why it proves nothing.
func (m machine) wantCutShort(c *child, message string) {
	m.Helper()
	m.wantNoVerdict(c, message)
	if _, after, _ := strings.Cut(c.history(), `"f":"void"`); !strings.Contains(after, message) {
		m.Errorf("the history is not void for %q:\n%s", message, c.history())
	}
}

// killServer ends the server of that name or, under Docker, the only one.
func (m machine) killServer(name string) {
	m.Helper()
	if m.runtime == cluster.Docker {
		homes, _ := filepath.Glob(filepath.Join(m.tmp, "*"))
		kill := exec.CommandContext(m.Context(), "sh", "-c", `docker kill $(docker ps --quiet --filter "label=chaoslock.home=$0")`, homes[0])
		if out, err := kill.CombinedOutput(); err != nil {
			m.Fatalf("%v: %s", err, out)
		}
		return
	}
	files, _ := filepath.Glob(filepath.Join(m.tmp, "*", name+"-*", "[0-9]*.pid"))
	text, _ := os.ReadFile(files[0])
	if pid, err := strconv.Atoi(string(text)); err != nil || syscall.Kill(pid, syscall.SIGKILL) != nil {
		m.Fatalf("could not kill process %q", text)
	}
}

func TestAServerThatDiesUnaskedEndsTheRun(t *testing.T) {
	for name, c := range map[string]struct {
		runtime cluster.Runtime
		server  string
		trials  int
		args    []string
	}{
		"a container":       {cluster.Docker, "redis-0", 1, nil},
		"a shared one":      {cluster.Process, "redis-0", 2, nil},
		"one of a quorum":   {cluster.Process, "redis-3", 1, []string{"--set", "topology=redis-quorum", "--set", "lock.kind=redlock"}},
		"before a restart":  {cluster.Process, "redis-0", 1, []string{"--set", "faults=[{when: {client: 0, before: release}, do: restart, on: servers}]"}},
		"the data's server": {cluster.Process, "mysql-0", 1, []string{"--set", "workload.resource=mysql"}},
	} {
		t.Run(name, func(t *testing.T) {
			testpool.New(t, c.runtime, "redis", "mysql")
			m := machine{t, c.runtime, t.TempDir()}
			run := m.start(unhurried(append(c.args, "--repeat", strconv.Itoa(c.trials))...)...)
			m.await("every trial, and a call", func() bool {
				begun, _ := filepath.Glob(filepath.Join(run.out, "*", result.HistoryFile))
				return len(begun) == c.trials && strings.Contains(run.history(), `"f":"call"`)
			})
			m.killServer(c.server)
			m.wantCutShort(run, c.server+" died")
			m.wantNothingLeft()
		})
	}
}

// standIn puts a shell script first on PATH.
func standIn(t *testing.T, program, script string) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, program), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
}

func TestAServerThatNeverGetsReadyIsQuoted(t *testing.T) {
	standIn(t, "redis-server", "echo bad config; exit 1")
	m := machine{t, cluster.Process, t.TempDir()}
	m.wantNoVerdict(m.start(unhurried("--repeat", "3")...), "redis-0 never got ready: it exited; its log ends:\n  bad config")
	m.wantNothingLeft()
}

// proxyEngine returns a DOCKER_HOST that leads to the engine until cut is called.
func proxyEngine(t *testing.T) (host string, cut func()) {
	engine, err := testcontainers.NewDockerClientWithOpts(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", filepath.Join(t.TempDir(), "s"))
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		defer engine.Close()
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			defer near.Close()
			far, err := engine.Dialer()(t.Context())
			if err != nil {
				t.Error(err)
				return
			}
			defer far.Close()
			serving.Go(func() { _, _ = io.Copy(near, far); _ = near.Close() })
			serving.Go(func() { _, _ = io.Copy(far, near); _ = far.Close() })
		}
	})
	cut = func() {
		_ = listener.Close()
		serving.Wait()
	}
	t.Cleanup(cut)
	return "unix://" + listener.Addr().String(), cut
}

func TestCleanFinishesForALostEngine(t *testing.T) {
	testpool.New(t, cluster.Docker, "redis")
	m := machine{t, cluster.Docker, t.TempDir()}
	direct := os.Getenv("DOCKER_HOST")
	host, cut := proxyEngine(t)
	t.Setenv("DOCKER_HOST", host)
	run := m.holding(unhurried()...)
	t.Setenv("DOCKER_HOST", direct)
	cut()
	m.wantCutShort(run, "the Docker engine stopped answering")

	clean := exec.CommandContext(t.Context(), "chaoslock", "clean")
	clean.Env = append(os.Environ(), "TMPDIR="+m.tmp)
	if out, err := clean.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	m.wantNothingLeft()
}

func TestAHistoryThatCannotGrowKeepsWholeLines(t *testing.T) {
	program, err := exec.LookPath("chaoslock")
	if err != nil {
		t.Fatal(err)
	}
	standIn(t, "chaoslock", `ulimit -f 4; exec "`+program+`" "$@"`)
	m := machine{t, cluster.Process, t.TempDir()}
	run := m.start("local-mutex-one-instance", "--set", "workload.rounds=5")
	m.wantNoVerdict(run, "writing the history")
	if _, err := history.Parse(t.Context(), strings.NewReader(run.history())); err != nil || !strings.HasSuffix(run.history(), "}\n") {
		t.Errorf("%v, in\n%s", err, run.history())
	}
	if drafts, _ := filepath.Glob(filepath.Join(run.out, "*", ".*")); len(drafts) > 0 {
		t.Errorf("left half written: %q", drafts)
	}
}

func TestNohupOutlastsAHangUp(t *testing.T) {
	program, err := exec.LookPath("chaoslock")
	if err != nil {
		t.Fatal(err)
	}
	standIn(t, "chaoslock", `exec nohup "`+program+`" "$@"`)
	m := machine{t, cluster.Process, t.TempDir()}
	run := m.holding("local-mutex-one-instance", "--time-scale", "1", "--set", "workload.downstream=500ms")
	m.signal(run, syscall.SIGHUP)
	m.wantStatus(run, 0)
}

func TestFourRunsShareAFolder(t *testing.T) {
	testpool.New(t, cluster.Process, "redis")
	m, out := machine{t, cluster.Process, t.TempDir()}, t.TempDir()
	var runs [4]*child
	for i := range runs {
		runs[i] = m.start("lease-expiry", "--out", out)
	}
	for _, run := range runs {
		m.wantStatus(run, 0)
	}
	if results, _ := filepath.Glob(filepath.Join(out, "*", result.ResultFile)); len(results) != len(runs) {
		t.Errorf("the results are %q, want one for each run", results)
	}
	m.wantNothingLeft()
}

func TestADriversChildThatLeavesItsGroupIsEnded(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip(err)
	}
	m := machine{t, cluster.Process, t.TempDir()}
	// The driver exits once its child has left the group, and said so.
	const driver = `cd "$TMPDIR"; { setsid sh -c 'echo; exec sleep 100' & } | read -r _`
	m.wantNoVerdict(m.start("lease-expiry", "--set", "topology=none", "--", "sh", "-c", driver), "it ended")
	m.await("the end of the driver's child", func() bool { return len(m.leftovers()) == 0 })
}
