package redislock

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/chaoslock/chaoslock/harness/lock"
)

// The key is a sorted set with a member for each hold: r or w, its owner, and a mark of its own. The score is when it expires.
const (
	dropExpired = `local time = redis.call("TIME")
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call("ZREMRANGEBYSCORE", KEYS[1], "-inf", "(" .. now)
`
	startLease = `redis.call("ZADD", KEYS[1], now + ARGV[2], ARGV[1])
redis.call("PEXPIRE", KEYS[1], ARGV[2] + 1)
return 1`
	// A writer may read too, but a reader keeps out every writer, itself included.
	joinHolders = dropExpired + `local writer, owner = ARGV[1]:match("^(w?)r?(.*):")
local blocked = false
for _, hold in ipairs(redis.call("ZRANGE", KEYS[1], 0, -1)) do
	local writes, holder = hold:match("^(w?)r?(.*):")
	if writes == "w" and holder == owner then blocked = false break end
	blocked = blocked or writer == "w" or writes == "w"
end
if blocked then return 0 end
` + startLease
	extendHold = dropExpired + `if not redis.call("ZSCORE", KEYS[1], ARGV[1]) then return 0 end
` + startLease
	leaveHolders = dropExpired + `return redis.call("ZREM", KEYS[1], ARGV[1])`
)

type readWrite struct {
	server *setNX
	owner  string
	holds  map[string][]string
}

// OpenReadWrite opens a reentrant read-write lock, in which each hold has a lease of its own and reports it.
func OpenReadWrite(ctx context.Context, c lock.Config) (lock.Lock, error) {
	server, err := open(ctx, c, noRetries)
	return &readWrite{server, rand.Text(), map[string][]string{}}, err
}

func (*readWrite) Features() lock.Features { return lock.Features{Reentrant: true, Shared: true} }

func (l *readWrite) Acquire(ctx context.Context, r lock.Request) (lock.Grant, error) {
	mode := "w"
	if r.Shared {
		mode = "r"
	}
	if len(l.holds) == 0 { // a hold that an unanswered try has left must not pass for its own
		l.owner = rand.Text()
	}
	hold := mode + l.owner + ":" + rand.Text()
	grant, err := l.vouch(ctx, joinHolders, r.Key, hold)
	if err == nil {
		l.holds[r.Key] = append(l.holds[r.Key], hold)
	}
	return grant, err
}

func (l *readWrite) Extend(ctx context.Context, key string) (lock.Grant, error) {
	return l.vouch(ctx, extendHold, key, l.holds[key][len(l.holds[key])-1])
}

func (l *readWrite) vouch(ctx context.Context, script, key, hold string) (lock.Grant, error) {
	until := time.Now().Add(l.server.lease - time.Millisecond)
	err := l.server.ifOurs(ctx, l.server.client, script, key, hold)
	if errors.Is(err, errNotHeld) && script == joinHolders {
		err = errTaken
	} else if err == nil && time.Now().After(until) {
		err = errors.New("the reply came after the lease had run out")
	}
	return lock.Grant{ValidUntil: until}, err
}

func (l *readWrite) Release(ctx context.Context, key string) error {
	return l.release(ctx, key, len(l.holds[key])-1)
}

func (l *readWrite) ReleaseExclusive(ctx context.Context, key string) error {
	return l.release(ctx, key, slices.IndexFunc(l.holds[key], func(hold string) bool { return strings.HasPrefix(hold, "w") }))
}

func (l *readWrite) release(ctx context.Context, key string, at int) error {
	hold := l.holds[key][at]
	if l.holds[key] = slices.Delete(l.holds[key], at, at+1); len(l.holds[key]) == 0 {
		delete(l.holds, key)
	}
	return l.server.ifOurs(ctx, l.server.client, leaveHolders, key, hold)
}

func (l *readWrite) Close() error { return l.server.Close() }
