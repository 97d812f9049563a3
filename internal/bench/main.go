// Command bench times `chaoslock check` beside plain Porcupine, as whole processes, on simulated histories.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/chaoslock/chaoslock/internal/synth"
)

type bench struct {
	binary, dir string
	seed        uint64
}

type measure struct {
	verdict string
	took    time.Duration
	mb      float64
}

func (m measure) String() string { return fmt.Sprintf("%.2f s, %.0f MB", m.took.Seconds(), m.mb) }

func main() {
	b := &bench{}
	flag.StringVar(&b.binary, "binary", "bin/chaoslock", "the program to time")
	flag.Uint64Var(&b.seed, "seed", 1, "picks the histories")
	pages := flag.Bool("pages", false, "time only the drawing of pages")
	flag.Parse()
	if err := b.run(*pages); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(onlyPages bool) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if b.dir, err = os.MkdirTemp("", "chaoslock-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if onlyPages {
		return b.pages(ctx)
	}
	return errors.Join(b.againstPorcupine(ctx), b.growth(ctx), b.pages(ctx))
}

func describe(s synth.Spec) string {
	switch {
	case s.Model != "register":
		return s.Model
	case s.Values == 0:
		return "register, unique writes"
	}
	return fmt.Sprintf("register, %d values", s.Values)
}

func (b *bench) againstPorcupine(ctx context.Context) error {
	fmt.Println("| 8 clients | operations | chaoslock | plain Porcupine | faster | leaner |\n| --- | --- | --- | --- | --- | --- |")
	for _, s := range []synth.Spec{
		{Model: "mutex", Ops: 100_000, Busy: true},
		{Model: "register", Ops: 30_000, Busy: true},
		{Model: "register", Ops: 30_000, Values: 5, Busy: true},
		{Model: "register", Ops: 30_000, Values: 5},
	} {
		s.Clients = 8
		ours, err := b.check(ctx, s)
		if err != nil {
			return err
		}
		plain, err := b.check(ctx, s, "--plain", "--memory=16000")
		if err != nil {
			return err
		}
		if ours.verdict != "safe" || plain.verdict != "safe" {
			return fmt.Errorf("%+v was %s, and %s by plain Porcupine, so their times cannot be compared", s, ours.verdict, plain.verdict)
		}
		name := describe(s)
		if !s.Busy {
			name += ", clients a third idle"
		}
		fmt.Printf("| %s | %d | %v | %v | %.0f× | %.0f× |\n", name, s.Ops, ours, plain, plain.took.Seconds()/ours.took.Seconds(), plain.mb/ours.mb)
	}
	return nil
}

func (b *bench) growth(ctx context.Context) error {
	fmt.Println("\n| 64 clients, 1% unknown | verdict | 100,000 | 1,000,000 | growth |\n| --- | --- | --- | --- | --- |")
	var specs []synth.Spec
	for _, model := range []string{"mutex", "owner", "lease", "fenced", "reentrant", "rwlock", "semaphore", "register"} {
		specs = append(specs, synth.Spec{Model: model})
	}
	for _, s := range append(specs, synth.Spec{Model: "register", Values: 5}, synth.Spec{Model: "register", Values: 50}) {
		for _, s.Violation = range []bool{false, true} {
			s.Clients, s.Busy, s.Unknown, s.Lease = 64, true, 0.01, 5000
			var m [2]measure
			for i, ops := range []int{100_000, 1_000_000} {
				var err error
				s.Ops = ops
				if m[i], err = b.check(ctx, s, "--timeout=10s"); err != nil {
					return err
				}
			}
			fmt.Printf("| %s | %s | %v | %v | %.1f× |\n", describe(s), m[1].verdict, m[0], m[1], m[1].took.Seconds()/m[0].took.Seconds())
		}
	}
	return nil
}

// pages sets `check --out` beside `check` alone. The ratio should stay below 2.
func (b *bench) pages(ctx context.Context) error {
	fmt.Println("\n| 1,000,000 operations | verdict | check | with the page | ratio | page |\n| --- | --- | --- | --- | --- | --- |")
	for _, model := range []string{"mutex", "lease", "register"} {
		for _, violation := range []bool{false, true} {
			s := synth.Spec{Model: model, Ops: 1_000_000, Clients: 64, Busy: true, Unknown: 0.01, Lease: 5000, Violation: violation}
			out := filepath.Join(b.dir, fmt.Sprint(model, violation))
			alone, err := b.check(ctx, s)
			if err != nil {
				return err
			}
			drawn, err := b.check(ctx, s, "--out", out)
			if err != nil {
				return err
			}
			pages, _ := filepath.Glob(filepath.Join(out, "*", "report.html"))
			if len(pages) == 0 {
				return fmt.Errorf("%+v left no page", s)
			}
			page, err := os.Stat(pages[0])
			if err != nil {
				return err
			}
			fmt.Printf("| %s | %s | %v | %v | %.2f× | %.1f MB |\n", describe(s), drawn.verdict, alone, drawn, drawn.took.Seconds()/alone.took.Seconds(), float64(page.Size())/1e6)
		}
	}
	return nil
}

// check returns the median of three runs. A wrong verdict is an error.
func (b *bench) check(ctx context.Context, s synth.Spec, flags ...string) (measure, error) {
	path := filepath.Join(b.dir, "history.jsonl")
	s.Seed = b.seed
	if err := write(path, s); err != nil {
		return measure{}, err
	}
	args := append([]string{"check", path, "--json", "--model", s.Model, "--permits", fmt.Sprint(synth.Permits)}, flags...)
	var runs []measure
	for range 3 {
		cmd, start := exec.CommandContext(ctx, b.binary, args...), time.Now()
		out, runErr := cmd.Output()
		took := time.Since(start)
		var report struct{ Verdict string }
		if json.Unmarshal(out, &report) != nil || report.Verdict == map[bool]string{true: "safe", false: "violated"}[s.Violation] {
			return measure{}, fmt.Errorf("%+v gave %.300s: %w", s, out, runErr)
		}
		peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		if runtime.GOOS == "linux" {
			peak *= 1024
		}
		if runs = append(runs, measure{report.Verdict, took, peak / 1e6}); report.Verdict == "inconclusive" {
			return runs[len(runs)-1], nil
		}
	}
	slices.SortFunc(runs, func(a, b measure) int { return int(a.took - b.took) })
	return runs[1], nil
}

// write streams the history, since a child's peak memory is never reported below its parent's.
func write(path string, s synth.Spec) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	for e := range s.Events() {
		_, _ = w.Write(e.AppendJSON(w.AvailableBuffer())) // Flush reports it
	}
	return errors.Join(w.Flush(), file.Sync(), file.Close())
}
