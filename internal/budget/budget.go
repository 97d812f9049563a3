// Package budget bounds the time and memory of a check.
package budget

import (
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"time"
)

// The bounds that apply unless a user gives others.
const (
	DefaultTimeout = time.Minute
	DefaultMiB     = 2048
)

// Limit returns a context that ends, with a cause that says which, after the timeout or once this process's heap outgrows mib.
func Limit(ctx context.Context, timeout time.Duration, mib int) (context.Context, context.CancelFunc) {
	ctx, cancelTimeout := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it ran out of time, at %v", timeout))
	ctx, cancel := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		tick := time.NewTicker(5 * time.Millisecond)
		defer tick.Stop()
		for limit := uint64(mib) << 20; ; {
			select {
			case <-ctx.Done():
				return
			case <-tick.C:
			}
			if heap() > limit {
				// It may be garbage. A tenth must come free, or collecting is all that we would do.
				if runtime.GC(); heap() > limit-limit/10 {
					cancel(fmt.Errorf("it ran out of memory, at %d MiB", mib))
				}
			}
		}
	}()
	return ctx, func() {
		cancelTimeout()
		<-watched
	}
}

func heap() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
