// Package redislock has the built-in locks on Redis.
package redislock

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/chaoslock/chaoslock/harness/lock"
)

const (
	compareAndDelete = `if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end return redis.call("DEL", KEYS[1])`
	compareAndExpire = `if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end return redis.call("PEXPIRE", KEYS[1], ARGV[2])`
)

var (
	errTaken   = fmt.Errorf("%w: the lock is taken", lock.ErrRefused)
	errNotHeld = fmt.Errorf("%w: not held", lock.ErrRefused)
)

// setNX takes a key with SET NX PX, under a value that no other grant has, and changes it only while it has that value.
type setNX struct {
	// client is a view of owner, with the trial's timeout.
	client, owner *redis.Client
	lease         time.Duration
	values        map[string]string
}

// By default go-redis tries a command again after a broken connection.
const (
	noRetries      = -1
	defaultRetries = 0
)

// OpenSetNX opens the plain lock: one lease, with no renewal.
func OpenSetNX(ctx context.Context, c lock.Config) (lock.Lock, error) { return open(ctx, c, noRetries) }

// OpenRetrying opens it as most programs do, with go-redis's retries left on. A retried SET NX reads as a refusal while its caller owns the key.
func OpenRetrying(ctx context.Context, c lock.Config) (lock.Lock, error) {
	return open(ctx, c, defaultRetries)
}

func open(ctx context.Context, c lock.Config, retries int) (*setNX, error) {
	var client *redis.Client
	if c.MasterName == "" {
		client = redis.NewClient(&redis.Options{
			Addr: c.Endpoints[0], ContextTimeoutEnabled: true, MaxRetries: retries, DialerRetries: 1,
			DisableIdentity: true, MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
		})
	} else {
		client = redis.NewFailoverClient(&redis.FailoverOptions{
			MasterName: c.MasterName, SentinelAddrs: slices.Clone(c.Endpoints), ContextTimeoutEnabled: true, MaxRetries: retries, DialerRetries: 1,
			DisableIdentity: true, ReadTimeout: max(c.Timeout, time.Second),
		})
	}
	// The scaled timeout is for the trial. Connecting a crowd of clients before it may take longer.
	if err := client.Ping(ctx).Err(); err != nil {
		return nil, errors.Join(err, client.Close())
	}
	return &setNX{client: client.WithTimeout(c.Timeout), owner: client, lease: c.Lease, values: map[string]string{}}, nil
}

func (l *setNX) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	return lock.Grant{}, l.set(ctx, l.client, r.Key)
}

type doer interface {
	Do(ctx context.Context, args ...any) *redis.Cmd
}

func (l *setNX) set(ctx context.Context, conn doer, key string) error {
	value := rand.Text()
	err := conn.Do(ctx, "SET", key, value, "NX", "PX", l.lease.Milliseconds()).Err()
	if errors.Is(err, redis.Nil) { // perhaps by this client, whose hold must then keep its value
		return errTaken
	}
	l.values[key] = value
	return err
}

func (l *setNX) Extend(ctx context.Context, key string) (lock.Grant, error) {
	return lock.Grant{}, l.ifOurs(ctx, l.client, compareAndExpire, key, l.values[key])
}

func (l *setNX) Release(ctx context.Context, key string) error {
	return l.ifOurs(ctx, l.client, compareAndDelete, key, l.values[key])
}

func (l *setNX) ifOurs(ctx context.Context, conn doer, script, key, value string) error {
	n, err := conn.Do(ctx, "EVAL", script, 1, key, value, l.lease.Milliseconds()).Int()
	if err == nil && n == 0 {
		return errNotHeld
	}
	return err
}

func (l *setNX) Close() error { return l.owner.Close() }
