//go:build chaos

package locktest_test

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/suites/internal/mistaken"
	"github.com/chaoslock/chaoslock/suites/locktest"
)

const child = "LOCKTEST_CHILD"

// A test that is meant to fail runs in a process of its own.
func TestADefectFailsItsSubtestAndKeepsItsRun(t *testing.T) {
	if os.Getenv(child) != "" {
		locktest.Config{Accept: []string{"release/after-a-pause"}}.Run(t, "redis", mistaken.Redis("bare-del"))
		return
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", t.Name()+"/release/(after|no-fault)")
	cmd.Env = append(os.Environ(), child+"=1", "TMPDIR="+t.TempDir())
	out, err := cmd.CombinedOutput()
	for _, want := range []string{
		`FAIL: \S+/release/after-idling`, `PASS: \S+/release/after-a-pause`, `PASS: \S+/release/no-fault`,
		"accepted defect foreign-release", "fix +Release only what is yours", `go-redis v9\.`,
	} {
		if !regexp.MustCompile(want).Match(out) {
			t.Errorf("no %s in\n%s", want, out)
		}
	}
	if err == nil || strings.Contains(string(out), "/acquire/") {
		t.Fatalf("it must fail, and run only what -run names: %v\n%s", err, out)
	}
	if _, err := os.Stat(string(regexp.MustCompile(`run +(/\S+)`).FindSubmatch(out)[1]) + "/history.jsonl"); err != nil {
		t.Error(err)
	}
}

// mutex has no try and no timeout, and ignores its context.
type mutex struct{ *sync.Mutex }

func (m mutex) Acquire(context.Context, lock.Request) (lock.Grant, error) {
	m.Lock()
	return lock.Grant{}, nil
}

func (m mutex) Release(context.Context, string) error {
	m.Unlock()
	return nil
}

func (m mutex) Thread(int) lock.Lock  { return m }
func (mutex) Features() lock.Features { return lock.Features{Renews: true} }

func TestALockWithinOneProcess(t *testing.T) {
	locktest.Run(t, "none", func(context.Context, lock.Config) (lock.Lock, error) { return mutex{&sync.Mutex{}}, nil })
}

func TestASearchFailsOnADefect(t *testing.T) {
	if os.Getenv(child) != "" {
		locktest.Explore(t, "none", func(context.Context, lock.Config) (lock.Lock, error) { return apart{mutex{&sync.Mutex{}}}, nil }, time.Minute)
		return
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	cmd.Env = append(os.Environ(), child+"=1", "TMPDIR="+t.TempDir())
	if out, err := cmd.CombinedOutput(); err == nil || !regexp.MustCompile(`(?s)defect broken-promise.*shrunk to 2 clients`).Match(out) {
		t.Errorf("it must fail, with a shrunk defect: %v\n%s", err, out)
	}
}

// apart gives each client a mutex of its own.
type apart struct{ lock.Lock }

func TestMyLock(t *testing.T) { locktest.Run(t, "redis", open) }

func TestMyLockInAnIncident(t *testing.T) {
	locktest.Scenario(t, "../catalogue/lease-expiry.yaml", open)
}
