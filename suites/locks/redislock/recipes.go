package redislock

import (
	"cmp"
	"context"
	"crypto/rand"

	"github.com/chaoslock/chaoslock/harness/lock"
)

type plainDel struct{ *setNX }

// OpenPlainDel opens a recipe that people really write: the plain lock, but released with a bare DEL, whoever has it by then.
func OpenPlainDel(ctx context.Context, c lock.Config) (lock.Lock, error) {
	l, err := open(ctx, c, noRetries)
	return plainDel{l}, err
}

func (l plainDel) Release(ctx context.Context, key string) error { return l.client.Del(ctx, key).Err() }

type twoSteps struct{ *setNX }

// OpenSetNXThenExpire opens another: the key is taken by one command, and gets its expiry from a second.
func OpenSetNXThenExpire(ctx context.Context, c lock.Config) (lock.Lock, error) {
	l, err := open(ctx, c, noRetries)
	return twoSteps{l}, err
}

func (l twoSteps) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	value := rand.Text()
	if taken, err := l.client.Do(ctx, "SETNX", r.Key, value).Bool(); err != nil || !taken {
		return lock.Grant{}, cmp.Or(err, errTaken)
	}
	l.values[r.Key] = value
	return lock.Grant{}, l.client.PExpire(ctx, r.Key, l.lease).Err()
}
