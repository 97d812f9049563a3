// Command etcd drives the Mutex of etcd's concurrency package, on the etcd and etcd-cluster topologies.
//
// go build -modfile=v3.5.0.mod has the first release to check a waiter's lease before the grant. etcd-old does not.
package main

import (
	"context"
	"math"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"

	"github.com/chaoslock/chaoslock/harness/driver"
	"github.com/chaoslock/chaoslock/harness/lock"
)

func main() { driver.Main(open) }

type adapter struct {
	client  *clientv3.Client
	ttl     int64 // in seconds
	session *concurrency.Session
	held    map[string]*concurrency.Mutex
}

func open(ctx context.Context, c lock.Config) (lock.Lock, error) {
	client, err := clientv3.New(clientv3.Config{Endpoints: c.Endpoints, DialTimeout: 5 * time.Second})
	if err != nil {
		return nil, err
	}
	a := &adapter{client: client, ttl: int64(math.Ceil(c.Lease.Seconds())), held: map[string]*concurrency.Mutex{}}
	return a, a.ensureSession(ctx)
}

func (a *adapter) Features() lock.Features {
	return lock.Features{Renews: true, Tokens: true, Cancel: true, Lease: time.Duration(a.ttl) * time.Second}
}

// ensureSession asks for the lease itself, to learn whether the server lengthened it.
func (a *adapter) ensureSession(ctx context.Context) error {
	if a.session != nil {
		select {
		case <-a.session.Done():
		default:
			return nil
		}
	}
	lease, err := a.client.Grant(ctx, a.ttl)
	if err != nil {
		return err
	}
	a.ttl = lease.TTL
	a.session, err = concurrency.NewSession(a.client, concurrency.WithLease(lease.ID))
	return err
}

func (a *adapter) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	if err := a.ensureSession(ctx); err != nil {
		return lock.Grant{}, err
	}
	m := concurrency.NewMutex(a.session, "/locks/"+r.Key)
	take := m.TryLock
	if r.Wait > 0 {
		waiting, cancel := context.WithTimeout(ctx, r.Wait)
		defer cancel()
		ctx, take = waiting, m.Lock
	}
	if err := take(ctx); err != nil {
		return lock.Grant{}, lock.RefusedIf(err, concurrency.ErrLocked, concurrency.ErrSessionExpired)
	}
	a.held[r.Key] = m
	return lock.Grant{Token: m.Header().Revision}, nil
}

func (a *adapter) Release(ctx context.Context, key string) error { return a.held[key].Unlock(ctx) }
