package mistaken

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/chaoslock/chaoslock/harness/lock"
)

type redlock struct {
	nodes   []*single
	mistake string
}

// Redlock returns the lock with that mistake, or with none. It can make those of Redis too.
func Redlock(mistake string) lock.Opener {
	return func(ctx context.Context, c lock.Config) (lock.Lock, error) {
		l := &redlock{mistake: mistake}
		if c.Timeout = c.Lease * 2 / 5; mistake == "waits-for-every-node" {
			c.Timeout = 3 * time.Second
		}
		for _, endpoint := range c.Endpoints {
			c.Endpoints = []string{endpoint}
			node, err := dial(ctx, c, mistake)
			if l.nodes = append(l.nodes, node); err != nil {
				return nil, errors.Join(err, l.Close())
			}
		}
		return l, nil
	}
}

// vote succeeds if most nodes do.
func (l *redlock) vote(ask func(*single) error) (lock.Grant, error) {
	grant, err := l.nodes[0].vouch(func() (int64, error) {
		errs := make([]error, len(l.nodes))
		var asking sync.WaitGroup
		for i, node := range l.nodes {
			asking.Go(func() { errs[i] = ask(node) })
		}
		asking.Wait()
		yes, no, needed := 0, 0, len(l.nodes)/2+1
		for _, err := range errs {
			if errors.Is(err, lock.ErrRefused) {
				no++
			} else if err == nil || l.mistake == "errors-are-votes" {
				yes++
			}
		}
		switch l.mistake {
		case "half-is-a-quorum":
			needed--
		case "majority-of-those-who-answer":
			needed = (yes+no)/2 + 1
		}
		if no > len(l.nodes)-needed && yes < needed {
			return 0, lock.ErrRefused
		} else if yes < needed {
			return 0, errors.New("no quorum")
		}
		return 0, nil
	})
	return grant, err
}

func (l *redlock) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	grant, err := l.vote(func(node *single) error {
		_, err := node.Acquire(ctx, r)
		return err
	})
	if err != nil {
		_ = l.Release(context.WithoutCancel(ctx), r.Key)
	}
	return grant, err
}

func (l *redlock) Extend(ctx context.Context, key string) (lock.Grant, error) {
	return l.vote(func(node *single) error {
		_, err := node.Extend(ctx, key)
		return err
	})
}

func (l *redlock) Release(ctx context.Context, key string) error {
	_, err := l.vote(func(node *single) error { return node.Release(ctx, key) })
	return err
}

func (l *redlock) Close() (err error) {
	for _, node := range l.nodes {
		err = errors.Join(err, node.Close())
	}
	return err
}
