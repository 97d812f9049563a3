package harness

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/chaoslock/chaoslock/harness/scenario"
)

const (
	heartbeat = 2 * time.Millisecond
	// jitter is the lateness that any host shows. A scenario with less room than this is run as it is.
	jitter = 10 * time.Millisecond
	// stallsPerLook is about how often the host can hold up a client between one try at the lock and the answer to its next.
	stallsPerLook = 6
)

// pulse measures how late this process is woken, for all the trials that are running. Its zero value is ready.
// Each beat passes through a pipe, since a busy process can keep its timers going and still be late to its sockets.
type pulse struct {
	mu   sync.Mutex
	last time.Time
	// worst has the longest stall so far for each who is watching.
	worst map[*time.Duration]struct{}
	stop  func()
}

// watch returns the function that ends the watch, and gives the worst case.
func (p *pulse) watch() (longest func() time.Duration, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.worst) == 0 {
		if p.stop, err = p.start(); err != nil {
			return nil, fmt.Errorf("watching the host for stalls: %w", err)
		}
		p.last, p.worst = time.Now(), map[*time.Duration]struct{}{}
	}
	worst := new(time.Duration)
	p.worst[worst] = struct{}{}
	return func() time.Duration {
		stop := func() {}
		defer func() { stop() }()
		p.mu.Lock()
		defer p.mu.Unlock()
		if delete(p.worst, worst); len(p.worst) == 0 {
			stop = p.stop
		}
		return max(*worst, time.Since(p.last)-heartbeat)
	}, nil
}

func (p *pulse) start() (stop func(), err error) {
	in, out, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	var beating sync.WaitGroup
	stopped := make(chan struct{})
	beating.Go(func() {
		defer out.Close()
		for err := error(nil); err == nil; _, err = out.Write([]byte{0}) {
			select {
			case <-time.After(heartbeat):
			case <-stopped:
				return
			}
		}
	})
	beating.Go(func() {
		defer in.Close()
		for beats := make([]byte, 512); ; p.beat() {
			if _, err := in.Read(beats); err != nil {
				return
			}
		}
	})
	return func() {
		close(stopped)
		beating.Wait()
	}, nil
}

func (p *pulse) beat() {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	for worst := range p.worst {
		*worst = max(*worst, now.Sub(p.last)-heartbeat)
	}
	p.last = now
}

// takeLag returns the longest that a server has kept a client waiting since the last call.
func (t *trial) takeLag() (longest time.Duration) {
	for _, route := range t.routes {
		for _, l := range route.Links {
			longest = max(longest, l.TakeLag().Prompt)
		}
	}
	if t.database == nil {
		return longest
	}
	transactions := t.Workload.Does(scenario.Begin)
	for _, route := range t.database.routes {
		lag := route.Links[0].TakeLag()
		if longest = max(longest, lag.Prompt); !transactions { // then no row stays locked
			longest = max(longest, lag.Blocking)
		}
	}
	return longest
}

// judgeTiming says how real time may have decided the trial, or returns "".
// A stall matters if it could use up half of the scenario's margin, or half of a watchdog's period.
// Magnified by a time scale, it also does if it could keep a rival from coming within a critical section at all,
// or if a rival did go a whole margin between two looks at the lock, and a few such stalls could add up to that.
func (t *trial) judgeTiming(stall, lag, applyingFaults time.Duration) string {
	margin := t.Margin()
	harmless := min(margin, t.Lock.Lease/3) / 2
	if exposure := t.Exposure(); t.scale > 1 && exposure > 0 {
		harmless = min(harmless, exposure/3)
	}
	if t.scale > 1 && t.outcome.Blind >= margin {
		harmless = min(harmless, margin/stallsPerLook)
	}
	switch harmless = max(harmless, jitter); {
	case stall > harmless:
		return fmt.Sprintf("the host stalled for %v", stall.Round(time.Millisecond))
	case lag > harmless:
		return fmt.Sprintf("a server stalled for %v", lag.Round(time.Millisecond))
	case t.scale > 1 && applyingFaults > margin/2: // in real time a slow failover is part of the story; scaled, it would be magnified
		return fmt.Sprintf("applying the faults took %v", applyingFaults.Round(time.Millisecond))
	}
	return ""
}
