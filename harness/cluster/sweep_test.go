package cluster

import (
	"os"
	"testing"
)

// The server here is left running on purpose, as it is after a kill -9 on a system with no parent-death signal.
func TestSweepEndsADeadRunsServerAndSparesALiveOnes(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	sleeper := &server{command: func(*node, place) command { return command{args: []string{"sleep", "60"}} }}
	start := func() (*home, *process) {
		h := &home{}
		i, err := processRuntime{h}.create(t.Context(), &node{name: "sleeper", server: sleeper})
		if err == nil {
			err = i.start(t.Context())
		}
		if err != nil {
			t.Fatal(err)
		}
		return h, i.(*process)
	}
	liveHome, live := start()
	defer liveHome.abandon()
	deadHome, orphan := start()
	deadHome.abandon()

	removed, err := sweep(t.Context(), false)
	if err != nil || len(removed) != 2 {
		t.Fatalf("removed %q, %v; want a process and a folder", removed, err)
	}
	<-orphan.current.Load().Exited
	if _, err := os.Stat(orphan.dir); err == nil {
		t.Error("the dead run's folder is still there")
	}
	if _, err := os.Stat(live.dir); err != nil || !live.running(t.Context()) {
		t.Errorf("the live run was touched: %v", err)
	}
	if err := live.remove(t.Context()); err != nil {
		t.Error(err)
	}
}
