package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/internal/suggest"
)

const (
	// Name is what a scenario calls the lock that a driver wraps.
	Name = "driver"
	// minLease leaves room for an interpreter or a cold JVM.
	minLease = 500 * time.Millisecond
	maxLease = time.Hour
	// openTimeout allows for a command that compiles the driver first.
	openTimeout = 30 * time.Second
)

// Kind is the lock behind a command, which is started once for each client.
func Kind(command ...string) lock.Kind {
	// Starting is hard work, which must not starve the drivers that are in the middle of a trial.
	starting := make(chan struct{}, runtime.GOMAXPROCS(0)+1)
	return lock.Kind{Name: Name, MinLease: minLease, Open: func(ctx context.Context, c lock.Config) (lock.Lock, error) {
		select {
		case starting <- struct{}{}:
			defer func() { <-starting }()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		if len(command) == 0 {
			return nil, errors.New("the driver's command is empty")
		}
		p, err := start(command)
		if err != nil {
			return nil, err
		}
		f, err := p.open(ctx, c)
		if err != nil {
			_ = p.Kill(context.WithoutCancel(ctx))
			return nil, cmp.Or(p.Close(), fmt.Errorf("%w\n%s", err, p.log.ending()))
		}
		return handle{process: p, can: f}, nil
	}}
}

func (p *process) open(ctx context.Context, c lock.Config) (f lock.Abilities, err error) {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = p.Kill(context.WithoutCancel(ctx)) })()
	r, err := p.ask(request{Op: opOpen, opening: opening{
		Client: &c.Client, Topology: c.Topology, Endpoints: append([]string{}, c.Endpoints...), MasterName: c.MasterName, DSN: c.DSN,
		LeaseMS: c.Lease.Milliseconds(), TimeoutMS: max(c.Timeout.Milliseconds(), 1),
	}}, 0, nil)
	f.Remote, f.Lease, f.MinHold = true, duration(r.LeaseMS), duration(r.MinHoldMS)
	switch {
	case err != nil:
		return f, err
	case r.Type != typeOK:
		return f, fmt.Errorf("it answered open with %s: %s", r.Type, cmp.Or(r.Error, "no error was given"))
	case f.Lease != 0 && f.Lease < 10*time.Millisecond || f.MinHold < 0 || max(f.Lease, f.MinHold) > maxLease:
		return f, fmt.Errorf("%w: its lease_ms must be from 10 ms to %v, and its min_hold_ms from 0", lock.ErrBroken, maxLease)
	}
	flags := byName(&f)
	for _, name := range r.Features {
		flag := flags[strings.ToLower(name)]
		if flag == nil {
			return f, fmt.Errorf("%w: there is %w", lock.ErrBroken, suggest.Unknown("feature", name, slices.Sorted(maps.Keys(flags))))
		}
		*flag = true
	}
	return f, nil
}

// handle is one thread's view of a driver.
type handle struct {
	*process
	can    lock.Abilities
	thread int
}

func (h handle) Abilities() lock.Abilities { return h.can }

func (h handle) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	asked := request{Op: opAcquire, Key: r.Key, WaitMS: new((r.Wait + time.Millisecond - 1).Milliseconds())}
	if r.Shared {
		asked.Mode = modeShared
	}
	var withdrawn <-chan struct{}
	if h.can.Cancel {
		withdrawn = ctx.Done()
	}
	return h.do(asked, r.Wait, withdrawn)
}

func (h handle) Release(_ context.Context, key string) error {
	_, err := h.do(request{Op: opRelease, Key: key}, 0, nil)
	return err
}

func (h handle) do(asked request, wait time.Duration, withdrawn <-chan struct{}) (lock.Grant, error) {
	if h.can.Threads {
		asked.Thread = &h.thread
	}
	from := time.Now()
	r, err := h.ask(asked, wait, withdrawn)
	switch {
	case err != nil:
		return lock.Grant{}, err
	case r.Type == typeFail && r.Error == "":
		return lock.Grant{}, lock.ErrRefused
	case r.Type == typeFail:
		return lock.Grant{}, fmt.Errorf("%w: %s", lock.ErrRefused, quote([]byte(r.Error)))
	case r.Type == typeInfo:
		return lock.Grant{}, errors.New(quote([]byte(cmp.Or(r.Error, "the outcome is unknown"))))
	case r.ValidMS == nil:
		return lock.Grant{Token: r.Token}, nil
	}
	// The driver spoke no sooner than this. Counting from when we read it would lengthen the promise by our own lateness.
	if last := h.lastReply(); last.After(from) {
		from = last
	}
	return lock.Grant{Token: r.Token, ValidUntil: from.Add(duration(*r.ValidMS))}, nil
}

func (h handle) Extend(_ context.Context, key string) (lock.Grant, error) {
	return h.do(request{Op: opExtend, Key: key}, 0, nil)
}

func (h handle) OnLoss(report func(key string)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.onLoss[h.thread] = report
}

func (h handle) Thread(n int) lock.Lock {
	h.thread = n
	return h
}
