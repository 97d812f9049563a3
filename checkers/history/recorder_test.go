package history_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chaoslock/chaoslock/checkers/history"
)

func TestARecordingReadsBackBeforeItIsClosed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history.jsonl")
	r, err := history.Create(path, history.Header{Lease: time.Second, Run: true})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	const key = "a \"key\"\n<é>"
	r.Record(history.Event{Process: 3, Type: history.Invoke, F: history.Acquire, Key: key})
	r.Nemesis(history.Nemesis{F: "delay", Value: "downstream", State: history.State{Touched: []string{}}})
	r.Nemesis(history.Nemesis{F: "kill", Value: "server", State: history.State{Degraded: true}})
	r.Record(history.Event{Process: 3, Type: history.OK, F: history.Acquire, Key: key, Token: 7, ValidUntil: time.Now().Add(time.Hour)})
	r.Record(history.Event{Process: 3, Type: history.Invoke, F: history.Write, Key: key, Value: new(int64(0))})

	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	h, err := history.Parse(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	if h.Header.Lease != time.Second || !h.Header.Run || len(h.Ops) != 2 || len(h.Nemesis) != 2 {
		t.Fatalf("got %+v", h)
	}
	grant, write := h.Ops[0], h.Ops[1]
	if h.Keys[grant.Key] != key || h.Processes[grant.Process] != "3" || grant.Token != 7 || grant.ValidUntil < int64(time.Hour) ||
		grant.CallLine != 2 || grant.ReturnLine != 5 || grant.Call > h.Nemesis[0].Time || h.Nemesis[1].Time > grant.Return {
		t.Errorf("the grant is %+v", grant)
	}
	if write.Outcome != history.Info || write.Return != history.Never || h.Text(write.Value) != "0" {
		t.Errorf("the write that never returned is %+v", write)
	}
	if h.Nemesis[0].Touches("3") || !h.Nemesis[1].Touches("3") || !h.Nemesis[1].Degraded {
		t.Errorf("the faults are %+v", h.Nemesis)
	}
}

func TestAFullDiskIsReported(t *testing.T) {
	r, err := history.Create("/dev/full", history.Header{})
	if err != nil {
		t.Skip("this system has no /dev/full")
	}
	r.Record(history.Event{F: history.Acquire})
	if r.Close() == nil {
		t.Error("lost events went unreported")
	}
}
