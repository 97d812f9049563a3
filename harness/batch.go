package harness

import (
	"context"
	"iter"
	"sync"

	"github.com/chaoslock/chaoslock/harness/result"
	"github.com/chaoslock/chaoslock/harness/scenario"
)

// ahead is how many trials may have started after one that has yet to end.
const ahead = 1000

// RunAll runs each scenario repeat times, up to parallel at once, and yields what Run returns for each in that order.
// When the loop ends early, so do the trials.
func (r *Runner) RunAll(ctx context.Context, scenarios []scenario.Scenario, repeat, parallel int) iter.Seq2[result.Result, error] {
	return func(yield func(result.Result, error) bool) {
		type trial struct {
			result.Result
			err  error
			done chan struct{}
		}
		var running sync.WaitGroup
		defer running.Wait()
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		slots, started := make(chan struct{}, parallel), make(chan *trial, ahead)
		running.Go(func() {
			defer close(started)
			for i := range len(scenarios) * repeat {
				slots <- struct{}{}
				t := &trial{err: context.Cause(ctx), done: make(chan struct{})}
				if started <- t; t.err != nil {
					close(t.done)
					return
				}
				running.Go(func() {
					defer func() { <-slots }()
					defer close(t.done)
					t.Result, t.err = r.Run(ctx, scenarios[i/repeat])
				})
			}
		})
		wanted := true
		for t := range started { // to the end, so that nothing is left blocked
			if <-t.done; wanted && !yield(t.Result, t.err) {
				wanted = false
				stop()
			}
		}
	}
}
