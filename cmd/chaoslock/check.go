package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/checkers/history"
	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/internal/budget"
	"github.com/chaoslock/chaoslock/internal/diagnosis"
	"github.com/chaoslock/chaoslock/internal/page"
	"github.com/chaoslock/chaoslock/internal/report"
	"github.com/chaoslock/chaoslock/internal/suggest"
)

const maxSkew = 24 * time.Hour

type checkFlags struct {
	model, out           string
	lease, skew, timeout time.Duration
	permits, memory      int
	fair, plain, json    bool
	junit                junitFlag
}

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Check a history: ours, Jepsen's, or one merged from production logs",
		Long:  "Check a history in JSON Lines, Jepsen's EDN or a Jepsen log. It may be gzipped, and - is standard input.",
		Example: `  chaoslock check store/latest/history.edn --model mutex
  cat host-*.jsonl | chaoslock check - --lease 30s --skew 5ms`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.model, "model", "", strings.Join(checkers.Models(), ", ")+" (default: the header's, or else by the operations)")
	flags.DurationVar(&f.lease, "lease", 0, "how long a grant lasts, where the history does not say")
	flags.IntVar(&f.permits, "permits", 0, "how many holders a semaphore allows")
	flags.BoolVar(&f.fair, "fair", false, "hold the lock to first come, first served")
	flags.DurationVar(&f.skew, "skew", 0, "how far each timestamp may be wrong")
	flags.DurationVar(&f.timeout, "timeout", budget.DefaultTimeout, "give up, as inconclusive, after this long")
	flags.IntVar(&f.memory, "memory", budget.DefaultMiB, "give up, as inconclusive, past this many `MiB`")
	flags.BoolVar(&f.plain, "plain", false, "check only linearizability, by Porcupine with no fast path")
	flags.StringVar(&f.out, "out", "", "draw the history as report.html, in a new folder under `DIR`")
	flags.BoolVar(&f.json, "json", false, "print one JSON object")
	f.junit.wrap(cmd)
	return cmd
}

func (f *checkFlags) validate(args []string) error {
	f.model = strings.ToLower(f.model)
	switch {
	case len(args) != 1:
		return errors.New("name one history, or - for standard input")
	case f.model != "" && !slices.Contains(checkers.Models(), f.model):
		return suggest.Unknown("model", f.model, checkers.Models())
	case f.timeout <= 0 || f.memory <= 0:
		return errors.New("--timeout and --memory must be above 0")
	case f.memory > 1<<30:
		return fmt.Errorf("--memory is %d, which is more than any machine has; it counts MiB", f.memory)
	case f.lease < 0 || f.permits < 0:
		return errors.New("--lease and --permits must not be negative")
	case f.skew < 0 || f.skew > maxSkew:
		return fmt.Errorf("--skew is %v, and must be from 0 to %v", f.skew, maxSkew)
	}
	return nil
}

func (f *checkFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.validate(args); err != nil {
		return err
	}
	name, in := "standard input", cmd.InOrStdin()
	if args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		name, in = args[0], file
	}
	ctx, cancel := budget.Limit(cmd.Context(), f.timeout, f.memory)
	defer cancel()

	c := result.Check{Name: name, Report: checkers.Report{Violations: []checkers.Violation{}}}
	progress(cmd).Debug("reading " + name)
	h, err := f.read(ctx, in)
	if err == nil {
		progress(cmd).Debug(fmt.Sprintf("checking %d operations, for up to %v", len(h.Ops), f.timeout))
	}
	switch {
	case err != nil && ctx.Err() != nil:
		c.Reasons = []string{fmt.Sprintf("reading stopped early: %v", context.Cause(ctx))}
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case f.plain:
		c.Report = checkers.CheckPlain(ctx, h)
	default:
		c.Report = checkers.Check(ctx, h)
	}
	var undrawn error
	if err == nil && (c.Verdict == checkers.Violated || f.out != "") {
		undrawn = f.explain(cmd, args[0], h, &c)
	}
	f.junit.record(c)
	if f.json {
		err = printJSON(cmd.OutOrStdout(), c)
	} else if err = report.Check(cmd.OutOrStdout(), c); err == nil && c.Dir != "" {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), "  drawn in", report.Plain(result.Folder(c.Dir).Path(result.PageFile)))
	}
	return conclude(c.Status(), errors.Join(err, undrawn))
}

// explain adds the diagnosis and the page to c. They get a budget of their own, and the verdict stands if they outrun it.
func (f *checkFlags) explain(cmd *cobra.Command, file string, h *history.History, c *result.Check) error {
	ctx, cancel := budget.Limit(cmd.Context(), f.timeout, f.memory)
	defer cancel()
	p := page.Page{Name: c.Name, Report: c.Report, Command: checkAgain(cmd, file)}
	explained, err := within(ctx, func() (page.Page, error) {
		if p.Timeline = checkers.NewTimeline(h); p.Verdict == checkers.Violated {
			p.Diagnosis = diagnosis.Of(p.Timeline, p.Report)
		}
		return p, nil
	})
	if c.Diagnosis = explained.Diagnosis; err == nil && f.out != "" {
		c.Dir, err = within(ctx, func() (string, error) { return f.draw(explained) })
	}
	if err != nil && ctx.Err() != nil {
		c.Warnings = append(slices.Clip(c.Warnings), fmt.Sprintf("explaining the verdict stopped early: %v", err))
		return nil
	}
	return err
}

// within returns when ctx ends, even if work has not, as on a silent pipe. The process is then about to exit.
func within[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var made, none T
	done := make(chan error, 1)
	go func() {
		var err error
		made, err = work()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return none, context.Cause(ctx)
	case err := <-done:
		return made, err
	}
}

// draw saves p in a new folder, and returns that.
func (f *checkFlags) draw(p page.Page) (string, error) {
	folder, err := result.NewFolder(f.out, "check")
	if err == nil {
		err = p.Save(folder)
	}
	if err != nil {
		return "", err
	}
	return string(folder), nil
}

// checkAgain is the command, with the flags that bear on its verdict.
func checkAgain(cmd *cobra.Command, file string) string {
	if file != "-" {
		file = report.ShellPath(file)
	}
	command := "chaoslock check " + file
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"out", "json", "junit"}, flag.Name) {
			command += fmt.Sprintf(" --%s=%s", flag.Name, flag.Value)
		}
	})
	return command
}

// read returns the history with the flags applied.
func (f *checkFlags) read(ctx context.Context, in io.Reader) (*history.History, error) {
	h, err := within(ctx, func() (*history.History, error) { return history.Parse(ctx, in) })
	if err != nil {
		return nil, err
	}
	header := &h.Header
	header.Model, header.Lease = cmp.Or(f.model, header.Model), cmp.Or(f.lease, header.Lease)
	header.Permits, header.Fair = cmp.Or(f.permits, header.Permits), f.fair || header.Fair
	if f.skew > 0 && !h.Timed {
		return nil, errors.New("--skew needs times, and this history has only the order of its lines")
	} else if f.skew > 0 {
		h.Widen(f.skew)
	}
	return h, checkers.Validate(h)
}
