// Command go-zookeeper drives the Lock of github.com/go-zookeeper/zk, on the zookeeper and zookeeper-ensemble topologies.
package main

import (
	"context"

	"github.com/go-zookeeper/zk"

	"github.com/chaoslock/chaoslock/harness/driver"
	"github.com/chaoslock/chaoslock/harness/lock"
)

func main() { driver.Main(open) }

type adapter struct {
	conn *zk.Conn
	held map[string]*zk.Lock
}

func open(_ context.Context, c lock.Config) (lock.Lock, error) {
	conn, _, err := zk.Connect(c.Endpoints, c.Lease) // it replaces an expired session by itself
	if err == nil {
		_, _, err = conn.Exists("/") // Connect does not wait for the server
	}
	return &adapter{conn, map[string]*zk.Lock{}}, err
}

func (*adapter) Features() lock.Features { return lock.Features{Renews: true} }

// Acquire blocks, whatever r.Wait is. The library has no try or timeout, and an abandoned call would stay in the queue.
func (a *adapter) Acquire(_ context.Context, r lock.Request) (lock.Grant, error) {
	l := zk.NewLock(a.conn, "/locks/"+r.Key, zk.WorldACL(zk.PermAll))
	err := l.Lock()
	if err == nil {
		a.held[r.Key] = l
	}
	return lock.Grant{}, err
}

func (a *adapter) Release(_ context.Context, key string) error {
	return lock.RefusedIf(a.held[key].Unlock(), zk.ErrNoNode)
}
