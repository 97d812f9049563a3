package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/internal/port"
)

const (
	startTimeout = time.Minute
	adminTimeout = 15 * time.Second
	// logEnding is how many lines of a server's log an error quotes.
	logEnding = 6
)

// node is one server of a cluster. It is a faults.Server.
type node struct {
	name    string
	index   int
	server  *server
	cluster *Cluster
	ports   []*port.Port
	// addrs are where the harness and the links reach each port. The first is for clients.
	addrs []string

	// current is replaced when the node loses its data, and is nil meanwhile. earlierLog is read, and not yet handed out.
	current    atomic.Pointer[instance]
	earlierLog []byte
	// What the server is meant to be doing.
	up, paused atomic.Bool
	// answering is since when nothing has excused it from answering at once, or nil.
	answering atomic.Pointer[time.Time]
	// readOnly and full count the faults that have it answer with each error.
	readOnly, full atomic.Int32
	// behind says that it was paused when it should have been told something.
	behind atomic.Bool
	// unwatch comes before each death that is meant.
	unwatch func()
}

func (n *node) instance() instance {
	if i := n.current.Load(); i != nil {
		return *i
	}
	return nil
}

func (n *node) port(i int) string { return strconv.Itoa(n.ports[i].Number) }

func (n *node) addr() string { return n.addrs[0] }

func (n *node) serving() bool { return n.alert() && n.readOnly.Load()+n.full.Load() == 0 }

func (n *node) create(ctx context.Context) error {
	i, err := n.cluster.runtime.create(ctx, n)
	if err == nil {
		n.current.Store(&i)
	}
	return err
}

func (n *node) remove(ctx context.Context) error {
	if n.unwatch(); n.instance() == nil {
		return nil
	}
	if err := n.instance().remove(ctx); err != nil {
		return fmt.Errorf("removing %s: %w", n.name, err)
	}
	n.current.Store(nil)
	return nil
}

// readLog adds to earlierLog what the server has printed since the last call.
func (n *node) readLog(ctx context.Context) error {
	if n.instance() == nil {
		return nil
	}
	log, err := n.instance().logs(ctx)
	if n.earlierLog = append(n.earlierLog, log...); err != nil {
		return fmt.Errorf("reading the log of %s: %w", n.name, err)
	}
	return nil
}

// boot starts the server and waits until it answers.
func (n *node) boot(ctx context.Context) error {
	if err := n.instance().start(ctx); err != nil {
		return fmt.Errorf("starting %s: %w", n.name, err)
	}
	checked := time.Now()
	err := await(ctx, startTimeout, func(ctx context.Context) error {
		err := n.server.ping(ctx, n)
		if err != nil && time.Since(checked) > 100*time.Millisecond {
			if checked = time.Now(); !n.instance().running(ctx) {
				return fmt.Errorf("it %w", errExited)
			}
		}
		return err
	})
	switch {
	case err == nil:
		n.answering.Store(new(time.Now()))
		n.up.Store(true)
		n.watch()
		return nil
	case ctx.Err() != nil:
		return err
	}
	if err := n.readLog(ctx); err != nil {
		return err
	}
	if len(n.earlierLog) == 0 {
		return fmt.Errorf("%s never got ready, and printed nothing: %w", n.name, err)
	}
	lines := bytes.Split(bytes.TrimSpace(n.earlierLog), []byte("\n"))
	return fmt.Errorf("%s never got ready: %w; its log ends:\n  %s", n.name, err, bytes.Join(lines[max(0, len(lines)-logEnding):], []byte("\n  ")))
}

func (n *node) wipe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, adminTimeout)
	defer cancel()
	if err := n.server.wipe(ctx, n); err != nil {
		return fmt.Errorf("emptying %s: %w", n.name, err)
	}
	return nil
}

func (n *node) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, adminTimeout)
	defer cancel()
	return n.server.ping(ctx, n)
}

// alert reports whether the server is running, and so can be told to do something.
func (n *node) alert() bool { return n.up.Load() && !n.paused.Load() }

// awake returns ErrNoEffect unless the server is alert.
func (n *node) awake() error {
	if !n.alert() {
		return fmt.Errorf("%w: %s was already down or paused", faults.ErrNoEffect, n.name)
	}
	return nil
}

// spoil fails the cluster, for an error after which nobody knows what state the server is in.
func (n *node) spoil(err error) error {
	n.cluster.fail(err)
	return err
}

// Kill sends SIGKILL.
func (n *node) Kill(ctx context.Context) (string, error) {
	if !n.up.Swap(false) {
		return "", n.awake()
	}
	n.paused.Store(false)
	n.answering.Store(nil)
	n.unwatch()
	if err := n.instance().kill(ctx); err != nil {
		return "", n.spoil(fmt.Errorf("killing %s: %w", n.name, err))
	}
	if n.ping(ctx) == nil {
		return "", n.spoil(fmt.Errorf("%s still answers after being killed", n.name))
	}
	return n.name + " has exited, and no longer answers", nil
}

// Restart kills the server if it is up, and starts it again.
func (n *node) Restart(ctx context.Context, loseData bool) (string, error) {
	if _, err := n.Kill(ctx); err != nil && !errors.Is(err, faults.ErrNoEffect) {
		return "", err
	}
	with := "with"
	if loseData {
		err := errors.Join(n.readLog(ctx), n.remove(ctx))
		if with = "without"; err == nil {
			err = n.create(ctx)
		}
		if err != nil {
			return "", n.spoil(fmt.Errorf("replacing %s: %w", n.name, err))
		}
	}
	if err := n.boot(ctx); err != nil {
		return "", n.spoil(err)
	}
	return fmt.Sprintf("%s has started again %s its data, and answers", n.name, with), n.catchUp(ctx)
}

// catchUp gives a server that has been away its role, and the errors that it is meant to answer with.
func (n *node) catchUp(ctx context.Context) error {
	n.behind.Store(false)
	if err := n.cluster.layout.rejoin(ctx, n); err != nil || n.server != redisServer {
		return err
	}
	return n.applyErrors(ctx)
}

// Pause stops the server's process.
func (n *node) Pause(ctx context.Context) (string, error) {
	if err := n.awake(); err != nil {
		return "", err
	}
	n.paused.Store(true)
	n.answering.Store(nil)
	if err := n.instance().freeze(ctx, true); err != nil {
		return "", fmt.Errorf("pausing %s: %w", n.name, err)
	}
	return n.name + " is frozen", nil
}

func (n *node) Resume(ctx context.Context) error {
	if !n.paused.Swap(false) {
		return nil
	}
	err := n.instance().freeze(ctx, false)
	if n.answering.Store(new(time.Now())); err != nil || !n.behind.Load() {
		return err
	}
	return n.catchUp(ctx)
}

func (n *node) Promote(ctx context.Context) (string, error) {
	if err := n.awake(); err != nil {
		return "", err
	}
	return n.cluster.layout.promote(ctx, n)
}

// errExited ends an await early.
var errExited = errors.New("exited")

// await polls until ready succeeds, and otherwise returns its last error.
func await(ctx context.Context, limit time.Duration, ready func(context.Context) error) error {
	for start := time.Now(); ; {
		try, cancel := context.WithTimeout(ctx, time.Second) // a starting server may accept a connection and never answer it
		err := ready(try)
		cancel()
		if err == nil || errors.Is(err, errExited) || time.Since(start) > limit {
			return err
		}
		select {
		case <-time.After(2*time.Millisecond + time.Since(start)/50):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// dial opens an admin connection that ends with ctx. Closing it is left to done.
func dial(ctx context.Context, addr string) (conn net.Conn, done func(), err error) {
	if conn, err = new(net.Dialer).DialContext(ctx, "tcp", addr); err != nil {
		return nil, nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	return conn, func() {
		stop()
		_ = conn.Close()
	}, nil
}

// onPath returns an error that names the package unless the program can be found.
func onPath(program, debian, brew string) error {
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("%s is not on PATH; get it with `apt-get install %s` or `brew install %s`", program, debian, brew)
	}
	return nil
}
