package locktest_test

import (
	"context"
	"crypto/rand"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/suites/locktest"
)

type myLock struct {
	*redis.Client
	lease time.Duration
	value string
}

func open(ctx context.Context, c lock.Config) (lock.Lock, error) {
	client := redis.NewClient(&redis.Options{Addr: c.Endpoints[0], MaxRetries: -1})
	return &myLock{Client: client, lease: c.Lease}, client.Ping(ctx).Err()
}

func (l *myLock) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	l.value = rand.Text()
	err := l.SetArgs(ctx, r.Key, l.value, redis.SetArgs{Mode: "NX", TTL: l.lease}).Err()
	return lock.Grant{}, lock.RefusedIf(err, redis.Nil)
}

func (l *myLock) Release(ctx context.Context, key string) error {
	const script = `return redis.call("GET", KEYS[1]) == ARGV[1] and redis.call("DEL", KEYS[1])`
	return lock.RefusedIf(l.Eval(ctx, script, []string{key}, l.value).Err(), redis.Nil)
}

func ExampleConfig_Run() {
	var t *testing.T // that of your test
	locktest.Config{Lease: time.Second, Accept: []string{"acquire/*/cut"}}.Run(t, "redis-replica", open)
}
