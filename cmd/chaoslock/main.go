// Command chaoslock puts a distributed lock through faults on real servers, and checks what its clients saw.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/redis/go-redis/v9/logging"

	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/harness/scenario"
	"github.com/chaoslock/chaoslock/internal/report"
)

// The exit statuses, besides 0 for safe or as expected.
const (
	statusViolation = 1
	statusBadInput  = 2
	statusNoVerdict = 3
)

// exit ends the program with a status, and a message unless the output has said it all.
// Any other error, such as cobra's own, is bad input.
type exit struct {
	status int
	err    error
}

func (e exit) Error() string { return fmt.Sprint(e.err) }

// failed blames the environment for err, unless the scenario is at fault. It passes nil through.
func failed(err error) error {
	if _, badInput := errors.AsType[*scenario.Error](err); err == nil || badInput {
		return err
	}
	return exit{statusNoVerdict, err}
}

// conclude ends a command whose results came to s, and which may have met an error besides. A failure outranks that.
func conclude(s result.Status, err error) error {
	switch {
	case s == result.Failed:
		return exit{statusViolation, err}
	case s == result.NoVerdict && err == nil:
		return exit{status: statusNoVerdict}
	}
	return failed(err)
}

// exitFor is how the program ends when a command returns err.
func exitFor(err error) exit {
	if e, ok := errors.AsType[exit](err); ok || err == nil {
		return e
	}
	return exit{statusBadInput, err}
}

func main() { os.Exit(execute()) }

func execute() int {
	// A closed pipe must be an error like any other, so that the servers are still removed.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	interrupts := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		interrupts = append(interrupts, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), interrupts...)
	defer stop()

	logging.Disable() // go-redis would report each fault on stderr

	root := rootCommand()
	ctx, closeConsole := openConsole(ctx, root)
	e := exitFor(root.ExecuteContext(ctx))
	if closeConsole(); e.err != nil {
		fmt.Fprint(os.Stderr, "chaoslock: ", report.Error(e.err))
	}
	return e.status
}

// printJSON writes v on one line.
func printJSON(w io.Writer, v any) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	return enc.Encode(v)
}
