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

// root holds the nodes of all keys, so that an acquire has only its own to create.
const root = "/locks"

func nodePrefix(key string) string { return url.QueryEscape(key) + "@" }

// number is the ten digits that ZooKeeper adds to a sequential node's name.
func number(node string) string { return node[len(node)-10:] }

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
	s, err := connect(ctx, c, func() {})
	return &sequential{s, map[string]string{}}, err
}

func (*sequential) Features() lock.Features {
	return lock.Features{Renews: true, Fair: true, Tokens: true, Cancel: true}
}

func (l *sequential) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	node, err := l.create(ctx, nodePrefix(r.Key))
	if err != nil {
		return lock.Grant{}, err
	}
	return l.queue(ctx, r, node)
}

func (l *sequential) create(ctx context.Context, prefix string) (string, error) {
	return request(ctx, l.session, func() (string, error) {
		return l.conn.Create(path.Join(root, prefix), nil, zk.FlagEphemeralSequential, zk.WorldACL(zk.PermAll))
	})
}

// queue waits until the node is first, or takes it away again.
func (l *sequential) queue(ctx context.Context, r lock.Request, node string) (lock.Grant, error) {
	if err := l.awaitTurn(ctx, r.Key, node, time.After(r.Wait)); err != nil {
		// It is a refusal only once the node is certainly gone.
		if err := l.remove(ctx, node); err != nil && !errors.Is(err, errExpired) {
			return lock.Grant{}, fmt.Errorf("leaving the queue: %w", err)
		}
		return lock.Grant{}, err
	}
	l.nodes[r.Key] = node
	n, err := strconv.ParseInt(number(node), 10, 64)
	return lock.Grant{Token: n + 1}, err
}

func (l *sequential) awaitTurn(ctx context.Context, key, node string, giveUp <-chan time.Time) error {
	for {
		queue, err := request(ctx, l.session, func() ([]string, error) {
			children, _, err := l.conn.Children(root)
			return children, err
		})
		if err != nil {
			return err
		}
		queue = slices.DeleteFunc(queue, func(name string) bool { return !strings.HasPrefix(name, nodePrefix(key)) })
		slices.SortFunc(queue, func(a, b string) int { return strings.Compare(number(a), number(b)) })
		place := slices.Index(queue, path.Base(node))
		if place < 0 {
			return errExpired
		} else if place == 0 {
			return nil
		}
		moved, err := request(ctx, l.session, func() (<-chan zk.Event, error) {
			_, _, moved, err := l.conn.GetW(path.Join(root, queue[place-1]))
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
			case err == nil || !l.pause(nil):
				return struct{}{}, err
			}
		}
	})
	return err
}
