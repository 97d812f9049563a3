package redislock

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/chaoslock/chaoslock/harness/lock"
)

// The key is a hash from the owner to its count of holds.
const (
	// countUp answers with how long the lock stays another's, or with -3 for a grant.
	countUp = `if redis.call("EXISTS", KEYS[1]) == 1 and redis.call("HEXISTS", KEYS[1], ARGV[1]) == 0 then return redis.call("PTTL", KEYS[1]) end
redis.call("HINCRBY", KEYS[1], ARGV[1], 1)
redis.call("PEXPIRE", KEYS[1], ARGV[2])
return -3`
	ifOwner   = `if redis.call("HEXISTS", KEYS[1], ARGV[1]) == 0 then return 0 end `
	prolong   = ifOwner + `return redis.call("PEXPIRE", KEYS[1], ARGV[2])`
	countDown = ifOwner + `if redis.call("HINCRBY", KEYS[1], ARGV[1], -1) == 0 then
	redis.call("DEL", KEYS[1])
	redis.call("PUBLISH", KEYS[1], 0)
end
return 1`
	granted = -3
)

// redisson is what the threads of one process share.
type redisson struct {
	server *setNX
	wakeUp *wakeUp
	// dogs is nil where the lease is stated.
	dogs *watchdogs
}

type redissonThread struct {
	*redisson
	holds map[string]*counted
}

type counted struct {
	owner string
	count int
	stop  func()
}

// OpenRedissonStyle opens a lock of Redisson's design: a hash with hold counts, wake-up by pub/sub, and a watchdog.
func OpenRedissonStyle(ctx context.Context, c lock.Config) (lock.Lock, error) {
	return openRedisson(ctx, c, newWatchdogs(ctx))
}

// OpenRedissonStyleLeased opens it as tryLock(wait, lease, unit) does: a stated lease turns the watchdog off.
func OpenRedissonStyleLeased(ctx context.Context, c lock.Config) (lock.Lock, error) {
	return openRedisson(ctx, c, nil)
}

func openRedisson(ctx context.Context, c lock.Config, dogs *watchdogs) (lock.Lock, error) {
	server, err := open(ctx, c, noRetries)
	if err != nil {
		return nil, err
	}
	return (&redisson{server, &wakeUp{client: server.owner, bells: map[string]chan struct{}{}}, dogs}).Thread(0), nil
}

func (l *redisson) Thread(int) lock.Lock { return &redissonThread{l, map[string]*counted{}} }

func (l *redisson) Features() lock.Features {
	return lock.Features{Renews: l.dogs != nil, Reentrant: true, Cancel: true}
}

func (l *redissonThread) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	h := l.holds[r.Key]
	if h == nil { // a new owner each time, so that a try which went unanswered is never counted with a later one
		h = &counted{owner: rand.Text(), stop: func() {}}
	}
	for giveUp := time.After(r.Wait); ; {
		left, err := l.server.client.Eval(ctx, countUp, []string{r.Key}, h.owner, l.server.lease.Milliseconds()).Int()
		switch {
		case err != nil:
			return lock.Grant{}, err
		case left == granted:
			if h.count, l.holds[r.Key] = h.count+1, h; l.dogs != nil {
				h.stop() // the last one gives up if the lease has run out meanwhile
				h.stop = l.dogs.start(l.server, prolong, r.Key, h.owner)
			}
			return lock.Grant{}, nil
		case r.Wait == 0:
			return lock.Grant{}, errTaken
		}
		select {
		case <-l.wakeUp.bell(ctx, r.Key):
		case <-time.After(time.Duration(max(left, 0)+1) * time.Millisecond): // an expiry is not announced
		case <-giveUp:
			return lock.Grant{}, errTaken
		case <-ctx.Done():
			return lock.Grant{}, errTaken
		}
	}
}

func (l *redissonThread) Release(ctx context.Context, key string) error {
	h := l.holds[key]
	if h.count--; h.count == 0 {
		h.stop()
		delete(l.holds, key)
	}
	return l.server.ifOurs(ctx, l.server.client, countDown, key, h.owner)
}

func (l *redisson) Close() error {
	if l.dogs != nil {
		defer l.dogs.stopAll()()
	}
	return errors.Join(l.wakeUp.close(), l.server.Close())
}
