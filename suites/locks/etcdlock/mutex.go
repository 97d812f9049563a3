// Package etcdlock has the built-in lock on etcd.
package etcdlock

import (
	"context"
	"errors"
	"fmt"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"
	"go.uber.org/zap"
	"google.golang.org/grpc"

	"github.com/chaoslock/chaoslock/harness/lock"
)

type mutex struct {
	lock.Config
	client *clientv3.Client
	// session is nil once it has been given up.
	session *concurrency.Session
	held    map[string]*concurrency.Mutex
}

// OpenMutex opens the mutex of etcd's concurrency package. The lease is its session's, rounded up to a second,
// and the store's revision at the grant is the fencing token.
func OpenMutex(ctx context.Context, c lock.Config) (lock.Lock, error) {
	// The package makes some requests with no deadline.
	bounded := func(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption) error {
		ctx, cancel := context.WithTimeout(ctx, c.Timeout)
		defer cancel()
		return invoke(ctx, method, req, reply, conn, opts...)
	}
	client, err := clientv3.New(clientv3.Config{
		Endpoints: c.Endpoints, Logger: zap.NewNop(), DialOptions: []grpc.DialOption{grpc.WithChainUnaryInterceptor(bounded)},
	})
	if err != nil {
		return nil, err
	}
	l := &mutex{Config: c, client: client, held: map[string]*concurrency.Mutex{}}
	if err := l.ensureSession(ctx); err != nil {
		return nil, errors.Join(err, client.Close())
	}
	return l, nil
}

func (*mutex) Renews() bool { return true }

func (l *mutex) ensureSession(ctx context.Context) error {
	if l.session != nil && l.session.Ctx().Err() == nil {
		return nil
	}
	seconds := int((l.Lease + time.Second - 1) / time.Second)
	lease, err := l.client.Grant(clientv3.WithRequireLeader(ctx), int64(seconds))
	if err == nil {
		l.session, err = concurrency.NewSession(l.client, concurrency.WithLease(lease.ID), concurrency.WithTTL(seconds))
	}
	return err
}

// abandon ends the session after an unknown outcome, since a key left under a live lease would block everyone.
func (l *mutex) abandon(ctx context.Context, err error) error {
	l.session.Orphan()
	_, _ = l.client.Revoke(clientv3.WithRequireLeader(ctx), l.session.Lease()) // or else it runs out
	l.session = nil
	return err
}

func (l *mutex) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	if err := l.ensureSession(ctx); err != nil {
		return lock.Grant{}, err
	}
	m := concurrency.NewMutex(l.session, "/locks/"+r.Key)
	// A member with no leader then fails a request, and a watch, rather than sitting on it.
	try, take := clientv3.WithRequireLeader(ctx), m.TryLock
	if r.Wait > 0 {
		var cancel context.CancelFunc
		try, cancel = context.WithTimeout(try, r.Wait)
		defer cancel()
		take = m.Lock
	}
	err := take(try)
	switch {
	case errors.Is(err, concurrency.ErrLocked):
		return lock.Grant{}, fmt.Errorf("%w: %w", lock.ErrRefused, err)
	case err != nil:
		return lock.Grant{}, l.abandon(ctx, err)
	}
	l.held[r.Key] = m
	return lock.Grant{Token: m.Header().Revision}, nil
}

func (l *mutex) Release(ctx context.Context, key string) error {
	if err := l.held[key].Unlock(clientv3.WithRequireLeader(ctx)); err != nil {
		return l.abandon(ctx, err)
	}
	return nil
}

// Close leaves the lease to run out, as the end of a process would.
func (l *mutex) Close() error {
	if l.session != nil {
		l.session.Orphan()
	}
	return l.client.Close()
}
