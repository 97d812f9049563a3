package harness

import (
	"fmt"
	"time"
)

const (
	heartbeat = 2 * time.Millisecond
	// jitter is the lateness that any host shows. A scenario with less room than this is run as it is.
	jitter = 10 * time.Millisecond
)

// watchHost measures how late this process is woken. The function that it returns ends that, and gives the worst case.
func watchHost() (longest func() time.Duration) {
	stop, worst := make(chan struct{}), make(chan time.Duration)
	go func() {
		var stall time.Duration
		beat := time.NewTicker(heartbeat)
		defer beat.Stop()
		for last, stopped := time.Now(), false; !stopped; {
			select {
			case <-beat.C:
			case <-stop:
				stopped = true
			}
			now := time.Now()
			stall, last = max(stall, now.Sub(last)-heartbeat), now
		}
		worst <- stall
	}()
	return func() time.Duration {
		close(stop)
		return <-worst
	}
}

// judgeTiming says how real time may have decided the trial, or returns "".
// A stall matters if it could use up half of the scenario's margin, or half of a watchdog's period.
func (t *trial) judgeTiming(stall, applyingFaults time.Duration) string {
	margin := t.Margin()
	if stall > max(min(margin, t.Lock.Lease/3)/2, jitter) {
		return fmt.Sprintf("the host stalled for %v", stall.Round(time.Millisecond))
	}
	// In real time a slow failover is part of the story. Scaled, it would be magnified.
	if t.scale > 1 && applyingFaults > margin/2 {
		return fmt.Sprintf("applying the faults took %v", applyingFaults.Round(time.Millisecond))
	}
	return ""
}
