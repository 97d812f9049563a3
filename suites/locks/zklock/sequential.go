// Package zklock has the built-in locks on ZooKeeper. The lease is the session's timeout.
package zklock

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/chaoslock/chaoslock/harness/lock"
)

const nodePrefix = "lock-"

var (
	errTaken   = fmt.Errorf("%w: the lock is taken", lock.ErrRefused)
	errExpired = fmt.Errorf("%w: the session has expired", lock.ErrRefused)
)

type sequential struct {
	*session
	nodes map[string]string
}

// OpenSequential opens ZooKeeper's classic lock: each client queues as an ephemeral sequential node and watches the one
// before it. The node's number is its fencing token. Like the recipe, it leaves an orphan if a create's reply is lost.
func OpenSequential(ctx context.Context, c lock.Config) (lock.Lock, error) {
	s, err := connect(ctx, c)
	return &sequential{s, map[string]string{}}, err
}

func (*sequential) Renews() bool { return true }

func (l *sequential) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	giveUp := time.After(r.Wait)
	node, err := request(ctx, l.session, func() (string, error) { return l.enqueue("/" + url.PathEscape(r.Key)) })
	if err != nil {
		return lock.Grant{}, err
	}
	if err := l.awaitTurn(ctx, node, giveUp); err != nil {
		// It is a refusal only once the node is certainly gone.
		if err := l.remove(ctx, node); err != nil && !errors.Is(err, errExpired) {
			return lock.Grant{}, fmt.Errorf("leaving the queue: %w", err)
		}
		return lock.Grant{}, err
	}
	l.nodes[r.Key] = node
	number, err := strconv.ParseInt(strings.TrimPrefix(path.Base(node), nodePrefix), 10, 64)
	return lock.Grant{Token: number + 1}, err
}

func (l *sequential) enqueue(queue string) (string, error) {
	for {
		node, err := l.conn.Create(path.Join(queue, nodePrefix), nil, zk.FlagEphemeralSequential, zk.WorldACL(zk.PermAll))
		if !errors.Is(err, zk.ErrNoNode) {
			return node, err
		}
		if _, err := l.conn.Create(queue, nil, zk.FlagPersistent, zk.WorldACL(zk.PermAll)); err != nil && !errors.Is(err, zk.ErrNodeExists) {
			return "", err
		}
	}
}

func (l *sequential) awaitTurn(ctx context.Context, node string, giveUp <-chan time.Time) error {
	for {
		queue, err := request(ctx, l.session, func() ([]string, error) {
			children, _, err := l.conn.Children(path.Dir(node))
			return children, err
		})
		if err != nil {
			return err
		}
		slices.Sort(queue)
		place := slices.Index(queue, path.Base(node))
		if place < 0 {
			return errExpired
		} else if place == 0 {
			return nil
		}
		moved, err := request(ctx, l.session, func() (<-chan zk.Event, error) {
			_, _, moved, err := l.conn.GetW(path.Join(path.Dir(node), queue[place-1]))
			return moved, err
		})
		if errors.Is(err, zk.ErrNoNode) {
			continue
		} else if err != nil {
			return err
		}
		select {
		case <-moved:
		case <-giveUp:
			return errTaken
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (l *sequential) Release(ctx context.Context, key string) error {
	return l.remove(ctx, l.nodes[key])
}

// remove keeps trying after its caller has given up, since a node left in a live session would block everyone.
func (l *sequential) remove(ctx context.Context, node string) error {
	_, err := request(ctx, l.session, func() (struct{}, error) {
		for first := true; ; first = false {
			err := l.conn.Delete(node, -1)
			switch {
			case errors.Is(err, zk.ErrNoNode) && first:
				return struct{}{}, errExpired
			case errors.Is(err, zk.ErrNoNode):
				return struct{}{}, errors.New("the node is gone, by this release or with the session")
			case err == nil:
				return struct{}{}, nil
			}
			select {
			case <-l.closing:
				return struct{}{}, err
			case <-time.After(l.timeout / 50):
			}
		}
	})
	return err
}
