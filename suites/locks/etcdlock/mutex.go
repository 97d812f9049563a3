// Package etcdlock has the built-in lock on etcd.
package etcdlock

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/chaoslock/chaoslock/harness/lock"
)

// deletedKey is the Key of a Mutex that has certainly left the queue.
const deletedKey = "\x00"

type mutex struct {
	lock.Config
	client *clientv3.Client
	// session is nil once it has been given up.
	session *concurrency.Session
	held    map[string]*concurrency.Mutex
	// member counts the endpoints that have been tried.
	member int
}

// OpenMutex opens the mutex of etcd's concurrency package. The lease is its session's, rounded up to a second,
// and the store's revision at the grant is the fencing token.
func OpenMutex(ctx context.Context, c lock.Config) (lock.Lock, error) {
	// The package makes some requests with no deadline.
	bounded := func(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption) error {
		ctx, cancel := context.WithTimeout(ctx, min(c.Timeout, c.Lease/2))
		defer cancel()
		err := invoke(ctx, method, req, reply, conn, opts...)
		if status.Code(err) == codes.DeadlineExceeded { // the client would try that a hundred times more
			return fmt.Errorf("no reply to %s", method)
		}
		return err
	}
	client, err := clientv3.New(clientv3.Config{
		Endpoints: []string{c.Endpoints[c.Client%len(c.Endpoints)]}, Logger: zap.NewNop(), DialOptions: []grpc.DialOption{grpc.WithChainUnaryInterceptor(bounded)},
	})
	if err != nil {
		return nil, err
	}
	l := &mutex{Config: c, client: client, held: map[string]*concurrency.Mutex{}, member: c.Client}
	if err := l.ensureSession(ctx); err != nil {
		return nil, errors.Join(err, client.Close())
	}
	return l, nil
}

func (*mutex) Features() lock.Features {
	return lock.Features{Renews: true, Fair: true, Tokens: true, Cancel: true}
}

func (l *mutex) ensureSession(ctx context.Context) error {
	if l.session != nil && l.session.Ctx().Err() == nil {
		return nil
	}
	seconds := int((l.Lease + time.Second - 1) / time.Second)
	lease, err := l.client.Grant(clientv3.WithRequireLeader(ctx), int64(seconds))
	if err != nil {
		l.moveOn()
		return err
	}
	l.session, err = concurrency.NewSession(l.client, concurrency.WithLease(lease.ID), concurrency.WithTTL(seconds))
	return err
}

// moveOn turns to the next member. Given all of them, the client takes them in turn, even one that has lost its quorum;
// an acquire that needs three requests then fails every time.
func (l *mutex) moveOn() {
	l.member++
	l.client.SetEndpoints(l.Endpoints[l.member%len(l.Endpoints)])
}

// abandon ends the session after an unknown outcome, since a key left under a live lease would block everyone.
func (l *mutex) abandon(ctx context.Context, err error) error {
	if l.session == nil {
		return err
	}
	l.session.Orphan()
	for end := time.Now().Add(l.Lease / 2); time.Now().Before(end) && ctx.Err() == nil; { // or else it runs out
		l.moveOn()
		try, cancel := context.WithTimeout(clientv3.WithRequireLeader(ctx), l.Lease/20) // this member may be the dead one
		_, err := l.client.Revoke(try, l.session.Lease())
		if err == nil || errors.Is(err, rpctypes.ErrLeaseNotFound) {
			end = time.Time{}
		} else {
			<-try.Done()
		}
		cancel()
	}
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
		// A watch on a member that has gone silent would never end. The session does.
		defer context.AfterFunc(l.session.Ctx(), cancel)()
		take = m.Lock
	}
	err := take(try)
	switch {
	case errors.Is(err, concurrency.ErrLocked):
		return lock.Grant{}, fmt.Errorf("%w: %w", lock.ErrRefused, err)
	case err != nil && m.Key() == deletedKey: // the session may have other holds
		return lock.Grant{}, err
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
