package driver

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/chaoslock/chaoslock/harness/lock"
)

// Main is the whole of a driver's main function: it serves on the standard streams, and exits.
func Main(open lock.Opener) {
	if err := Serve(context.Background(), os.Stdin, os.Stdout, open); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Serve answers requests with a lock from open, until in ends. Calls that are then in flight are cancelled, and not waited for.
func Serve(ctx context.Context, in io.Reader, out io.Writer, open lock.Opener) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &server{out: json.NewEncoder(out), open: open, threads: map[int]lock.Lock{}, cancels: map[int64]context.CancelFunc{}}
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		var r request
		err := json.Unmarshal(lines.Bytes(), &r)
		if err == nil {
			err = s.handle(ctx, r)
		}
		if err != nil {
			return fmt.Errorf("the request %s: %w", lines.Bytes(), err)
		}
	}
	s.mu.Lock()
	idle := len(s.cancels) == 0
	s.mu.Unlock()
	if closer, ok := s.threads[0].(io.Closer); ok && idle {
		_ = closer.Close() // its links may well be broken
	}
	return lines.Err()
}

type server struct {
	open    lock.Opener
	threads map[int]lock.Lock

	mu      sync.Mutex
	out     *json.Encoder
	cancels map[int64]context.CancelFunc
}

func (s *server) handle(ctx context.Context, r request) error {
	switch {
	case (r.Op == opOpen) != (len(s.threads) == 0):
		return errors.New("open must come once, and first")
	case r.Op == opOpen:
		s.send(&r.ID, s.begin(ctx, r.opening))
		return nil
	}
	l := s.thread(r.Thread)
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Op == opCancel {
		if cancel := s.cancels[r.ID]; cancel != nil {
			cancel()
		}
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	s.cancels[r.ID] = cancel
	go func() { s.send(&r.ID, perform(ctx, l, r)) }()
	return nil
}

func (s *server) begin(ctx context.Context, o opening) reply {
	l, err := s.open(ctx, lock.Config{
		Client: *cmp.Or(o.Client, new(0)), Topology: o.Topology, Endpoints: o.Endpoints, MasterName: o.MasterName, DSN: o.DSN,
		Lease: duration(float64(o.LeaseMS)), Timeout: duration(float64(cmp.Or(o.TimeoutMS, 2*o.LeaseMS))),
	})
	if err != nil {
		return reply{Type: typeFail, Error: err.Error()}
	}
	f := lock.AbilitiesOf(l)
	s.adopt(0, l)
	return reply{Type: typeOK, Features: Features(f), LeaseMS: milliseconds(f.Lease), MinHoldMS: milliseconds(f.MinHold)}
}

func (s *server) thread(n *int) lock.Lock {
	threaded, ok := s.threads[0].(lock.Threaded)
	if n == nil || !ok {
		return s.threads[0]
	}
	if s.threads[*n] == nil {
		s.adopt(*n, threaded.Thread(*n))
	}
	return s.threads[*n]
}

func (s *server) adopt(n int, l lock.Lock) {
	s.threads[n] = l
	if reporter, ok := l.(lock.LossReporter); ok {
		reporter.OnLoss(func(key string) { s.send(nil, reply{Type: typeLost, Key: key, Thread: &n}) })
	}
}

// send leaves a request's context alive, since a lock may have tied its renewal to it.
func (s *server) send(id *int64, r reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.ID = id; id != nil {
		delete(s.cancels, *id)
	}
	_ = s.out.Encode(r) // if the harness has gone, the input ends too
}

func perform(ctx context.Context, l lock.Lock, r request) reply {
	var grant lock.Grant
	var err error
	switch extender, extends := l.(lock.Extender); {
	case r.Op == opAcquire:
		grant, err = l.Acquire(ctx, lock.Request{Key: r.Key, Wait: duration(float64(*cmp.Or(r.WaitMS, new(int64)))), Shared: r.Mode == modeShared})
	case r.Op == opExtend && extends:
		grant, err = extender.Extend(ctx, r.Key)
	case r.Op == opRelease:
		err = l.Release(ctx, r.Key)
	default:
		err = fmt.Errorf("cannot serve this %q", r.Op)
	}
	switch {
	case errors.Is(err, lock.ErrRefused):
		return reply{Type: typeFail, Error: err.Error()}
	case err != nil:
		return reply{Type: typeInfo, Error: err.Error()}
	case grant.ValidUntil.IsZero():
		return reply{Type: typeOK, Token: grant.Token}
	}
	return reply{Type: typeOK, Token: grant.Token, ValidMS: new(milliseconds(time.Until(grant.ValidUntil)))}
}
