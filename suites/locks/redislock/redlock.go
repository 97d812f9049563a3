package redislock

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/chaoslock/chaoslock/harness/lock"
)

type redlock struct {
	nodes []*setNX
	lease time.Duration
	held  map[string]bool
}

// OpenRedlock opens Redlock: the plain lock on each of several independent nodes, held while a majority has it.
// It reports what is left of the lease after the time that it took and an allowance for drift.
func OpenRedlock(ctx context.Context, c lock.Config) (lock.Lock, error) {
	l := &redlock{lease: c.Lease, held: map[string]bool{}}
	c.Timeout = min(c.Timeout, c.Lease/5) // a silent node must cost little of the lease
	for _, endpoint := range c.Endpoints {
		c.Endpoints = []string{endpoint}
		node, err := open(ctx, c, noRetries)
		if err != nil {
			return nil, errors.Join(err, l.Close())
		}
		l.nodes = append(l.nodes, node)
	}
	return l, nil
}

// ask puts f to every node at once, and counts those that agreed and those that refused.
func (l *redlock) ask(f func(*setNX) error) (agreed, refused int) {
	errs := make([]error, len(l.nodes))
	var asking sync.WaitGroup
	for i, node := range l.nodes {
		asking.Go(func() { errs[i] = f(node) })
	}
	asking.Wait()
	for _, err := range errs {
		if err == nil {
			agreed++
		} else if errors.Is(err, lock.ErrRefused) {
			refused++
		}
	}
	return agreed, refused
}

func (l *redlock) majority(n int) bool { return 2*n > len(l.nodes) }

// vouch asks for a lease, and returns ErrRefused only if most nodes refused.
func (l *redlock) vouch(f func(*setNX) error) (lock.Grant, error) {
	until := time.Now().Add(l.lease - l.lease/100 - 2*time.Millisecond)
	switch agreed, refused := l.ask(f); {
	case l.majority(agreed) && time.Now().Before(until):
		return lock.Grant{ValidUntil: until}, nil
	case l.majority(refused):
		return lock.Grant{}, fmt.Errorf("%w by %d of %d nodes", lock.ErrRefused, refused, len(l.nodes))
	default:
		return lock.Grant{}, fmt.Errorf("%d of %d nodes agreed in time", agreed, len(l.nodes))
	}
}

func (l *redlock) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	grant, err := l.vouch(func(node *setNX) error { return node.set(ctx, node.client, r.Key) })
	if l.held[r.Key] = l.held[r.Key] || err == nil; l.held[r.Key] { // tidying up after a failure would release the earlier hold
		return grant, err
	}
	// It is a refusal once most nodes certainly do not have it.
	if agreed, refused := l.ask(func(node *setNX) error { return node.Release(ctx, r.Key) }); l.majority(agreed + refused) {
		return grant, errTaken
	}
	return grant, err
}

func (l *redlock) Extend(ctx context.Context, key string) (lock.Grant, error) {
	return l.vouch(func(node *setNX) error {
		_, err := node.Extend(ctx, key)
		return err
	})
}

func (l *redlock) Release(ctx context.Context, key string) error {
	delete(l.held, key)
	// A refusal by most is the only proof that it was gone. If most answer at all, it is gone now.
	switch agreed, refused := l.ask(func(node *setNX) error { return node.Release(ctx, key) }); {
	case l.majority(refused):
		return errNotHeld
	case !l.majority(agreed + refused):
		return fmt.Errorf("%d of %d nodes answered", agreed+refused, len(l.nodes))
	}
	return nil
}

func (l *redlock) Close() error {
	var err error
	for _, node := range l.nodes {
		err = errors.Join(err, node.Close())
	}
	return err
}
