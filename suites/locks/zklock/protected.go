package zklock

import (
	"context"
	"crypto/rand"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/go-zookeeper/zk"

	"github.com/chaoslock/chaoslock/harness/lock"
)

type protected struct {
	*sequential

	mu     sync.Mutex
	held   map[string]bool
	report func(key string)
	// outages counts the times that the connection was lost.
	outages int
}

// OpenProtected opens the same queue with two repairs, as Curator has them. A node's name has a mark of its own,
// so that a client whose create went unanswered can find it. And a holder is told of a loss as soon as its connection
// is lost, which is before its session can expire.
func OpenProtected(ctx context.Context, c lock.Config) (lock.Lock, error) {
	l := &protected{held: map[string]bool{}}
	s, err := connect(ctx, c, l.disconnected)
	l.sequential = &sequential{s, map[string]string{}}
	return l, err
}

func (l *protected) OnLoss(report func(key string)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.report = report
}

func (l *protected) disconnected() {
	l.mu.Lock()
	held, report := l.held, l.report
	l.held, l.outages = map[string]bool{}, l.outages+1
	l.mu.Unlock()
	for key := range held {
		report(key)
	}
}

func (l *protected) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	node, err := l.join(ctx, nodePrefix(r.Key)+rand.Text()+"-")
	if err != nil {
		return lock.Grant{}, err
	}
	for {
		l.mu.Lock()
		before := l.outages
		l.mu.Unlock()
		grant, err := l.queue(ctx, r, node)
		// A grant that an outage has overtaken would never be reported lost, so it is checked again.
		l.mu.Lock()
		settled := err != nil || l.outages == before
		if settled && err == nil {
			l.held[r.Key] = true
		}
		l.mu.Unlock()
		if settled {
			return grant, err
		}
	}
}

// join makes the client's node. If the caller gives up first, it still learns what came of that, and removes the node.
func (l *protected) join(ctx context.Context, prefix string) (string, error) {
	var node string
	joined := make(chan error)
	l.background.Go(func() {
		regardless := context.WithoutCancel(ctx)
		var err error
		if node, err = l.create(regardless, prefix); err != nil {
			node, err = l.find(regardless, prefix)
		}
		select {
		case joined <- err:
		case <-ctx.Done():
			if err == nil {
				_ = l.remove(regardless, node) // it goes on trying by itself
			}
		}
	})
	select {
	case err := <-joined:
		return node, err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// find looks for the node until it has an answer, for as long as the client lives: giving up would leave the orphan.
func (l *protected) find(ctx context.Context, prefix string) (string, error) {
	for {
		children, err := request(ctx, l.session, func() ([]string, error) {
			if _, err := l.conn.Sync(root); err != nil { // this may be another server, which is behind
				return nil, err
			}
			children, _, err := l.conn.Children(root)
			return children, err
		})
		for _, child := range children {
			if strings.HasPrefix(child, prefix) {
				return path.Join(root, child), nil
			}
		}
		if err == nil {
			return "", fmt.Errorf("%w: %w", lock.ErrRefused, zk.ErrConnectionClosed)
		} else if !l.pause(nil) {
			return "", err
		}
	}
}

func (l *protected) Release(ctx context.Context, key string) error {
	l.mu.Lock()
	delete(l.held, key)
	l.mu.Unlock()
	return l.sequential.Release(ctx, key)
}
