package redislock

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/chaoslock/chaoslock/harness/lock"
)

var errUnconfirmed = errors.New("the replica did not confirm")

type waiting struct {
	*setNX
	// patience is how long the replica has to confirm.
	patience time.Duration
}

// OpenWait opens the plain lock, but a grant or an extension counts only once WAIT confirms that the replica has it.
func OpenWait(ctx context.Context, c lock.Config) (lock.Lock, error) {
	l, err := open(ctx, c, noRetries)
	return &waiting{l, max(min(c.Lease/10, c.Timeout/2), time.Millisecond)}, err
}

func (l *waiting) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	err := l.confirmed(ctx, func(conn *redis.Conn) error { return l.set(ctx, conn, r.Key) })
	if !errors.Is(err, errUnconfirmed) {
		return lock.Grant{}, err
	}
	// It is a refusal only once the key is certainly gone.
	if err := l.Release(ctx, r.Key); err != nil && !errors.Is(err, errNotHeld) {
		return lock.Grant{}, fmt.Errorf("giving back an unconfirmed lock: %w", err)
	}
	return lock.Grant{}, fmt.Errorf("%w: %w", lock.ErrRefused, errUnconfirmed)
}

func (l *waiting) Extend(ctx context.Context, key string) (lock.Grant, error) {
	return lock.Grant{}, l.confirmed(ctx, func(conn *redis.Conn) error {
		return l.ifOurs(ctx, conn, compareAndExpire, key, l.values[key])
	})
}

// confirmed keeps the write and the WAIT on one connection, since WAIT speaks only of its own connection's writes.
func (l *waiting) confirmed(ctx context.Context, write func(*redis.Conn) error) error {
	conn := l.client.Conn()
	defer conn.Close()
	if err := write(conn); err != nil {
		return err
	}
	replicas, err := conn.Do(ctx, "WAIT", 1, l.patience.Milliseconds()).Int()
	if err == nil && replicas < 1 {
		return errUnconfirmed
	}
	return err
}
