package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/chaoslock/chaoslock/faults"
)

const (
	startTimeout = time.Minute
	adminTimeout = 10 * time.Second
)

// node is one server of a cluster.
type node struct {
	name, addr string
	cluster    *Cluster
	port       *port
	instance   instance
	// up is whether the server is meant to be running.
	up atomic.Bool
}

func (n *node) server() *server { return n.cluster.Topology.server }

// boot starts the server and waits until it answers.
func (n *node) boot(ctx context.Context) error {
	if err := n.instance.start(ctx); err != nil {
		return fmt.Errorf("starting %s: %w", n.name, err)
	}
	checked := time.Now()
	err := await(ctx, startTimeout, func(ctx context.Context) error {
		err := n.server().ping(ctx, n.addr)
		if err != nil && time.Since(checked) > 100*time.Millisecond {
			if checked = time.Now(); !n.instance.running(ctx) {
				return fmt.Errorf("it %w", errExited)
			}
		}
		return err
	})
	if err != nil && ctx.Err() == nil {
		log, _ := n.instance.logs(ctx) // the start's failure is the one to report
		lines := bytes.Split(bytes.TrimSpace(log), []byte("\n"))
		return fmt.Errorf("%s never got ready: %w; its log ends: %q", n.name, err, bytes.Join(lines[max(0, len(lines)-4):], []byte("\n")))
	}
	n.up.Store(err == nil)
	return err
}

func (n *node) wipe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, adminTimeout)
	defer cancel()
	if err := n.server().wipe(ctx, n.addr); err != nil {
		return fmt.Errorf("emptying %s: %w", n.name, err)
	}
	return nil
}

func (n *node) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, adminTimeout)
	defer cancel()
	return n.server().ping(ctx, n.addr)
}

// Kill sends SIGKILL.
func (n *node) Kill(ctx context.Context) (string, error) {
	if !n.up.Swap(false) {
		return "", fmt.Errorf("%w: %s was already down", faults.ErrNoEffect, n.name)
	}
	if err := n.instance.kill(ctx); err != nil {
		return "", fmt.Errorf("killing %s: %w", n.name, err)
	}
	if n.ping(ctx) == nil {
		return "", fmt.Errorf("%s still answers after being killed", n.name)
	}
	return n.name + " has exited, and no longer answers", nil
}

// Restart kills the server if it is up, and starts it on what it had written to disk.
func (n *node) Restart(ctx context.Context) (string, error) {
	if _, err := n.Kill(ctx); err != nil && !errors.Is(err, faults.ErrNoEffect) {
		return "", err
	}
	if err := n.boot(ctx); err != nil {
		return "", err
	}
	return n.name + " has started again, and answers", n.cluster.layout.rejoin(ctx, n)
}

// errExited ends an await early.
var errExited = errors.New("exited")

// await polls until ready succeeds, and otherwise returns its last error.
func await(ctx context.Context, limit time.Duration, ready func(context.Context) error) error {
	deadline := time.Now().Add(limit)
	for {
		try, cancel := context.WithTimeout(ctx, time.Second) // a starting server may accept a connection and never answer it
		err := ready(try)
		cancel()
		if err == nil || errors.Is(err, errExited) || time.Now().After(deadline) {
			return err
		}
		select {
		case <-time.After(3 * time.Millisecond):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
