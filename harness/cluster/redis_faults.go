package cluster

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/chaoslock/chaoslock/faults"
)

// Refuse puts Redis in the real state in which it gives that error: a replica of nothing, or out of memory.
func (n *node) Refuse(ctx context.Context, with string) (string, error) {
	if with == "" {
		if !n.refusing.Swap(false) || n.awake() != nil {
			return "", nil
		} else if n.cluster.Topology.can&faults.Demotable != 0 {
			return "", redisDo(ctx, n, "REPLICAOF NO ONE", "CONFIG SET maxmemory 0")
		}
		return "", redisDo(ctx, n, "CONFIG SET maxmemory 0")
	}
	if err := n.awake(); err != nil {
		return "", err
	}
	command := "CONFIG SET maxmemory 1"
	if with == faults.ReadOnly {
		command = "REPLICAOF " + loopback + " 0" // nothing can listen there
	}
	n.refusing.Store(true)
	if err := redisDo(ctx, n, command); err != nil {
		return "", err
	}
	if err := redisDo(ctx, n, "SET chaoslock:canary 0"); !strings.Contains(fmt.Sprint(err), ": "+strings.ToUpper(with)) {
		return "", fmt.Errorf("%w: %s does not answer a write with %s", faults.ErrNoEffect, n.name, strings.ToUpper(with))
	}
	return fmt.Sprintf("%s answers a write with %s", n.name, strings.ToUpper(with)), nil
}

// An expiry that is not in the future deletes the key.
const shiftExpiries = `local moved = 0
for _, key in ipairs(redis.call("KEYS", "*")) do
	local left = redis.call("PTTL", key)
	if left >= 0 then moved = moved + redis.call("PEXPIRE", key, left - tonumber(ARGV[1])) end
end
return moved`

// JumpClock does to the keys what a clock that jumps forward would. The server's TIME stays as it is.
func (n *node) JumpClock(ctx context.Context, by time.Duration) (string, error) {
	if err := n.awake(); err != nil {
		return "", err
	}
	var moved int
	err := withRedis(ctx, n, func(c *redis.Client) (err error) {
		moved, err = c.Eval(ctx, shiftExpiries, nil, by.Milliseconds()).Int()
		return err
	})
	if err == nil && moved == 0 || redis.HasErrorPrefix(err, "READONLY") {
		return "", fmt.Errorf("%w: %s had no key of its own that expires", faults.ErrNoEffect, n.name)
	}
	return fmt.Sprintf("in place of the clock of %s, its expiry times were moved: %d", n.name, moved), err
}

// Evict lowers maxmemory until Redis has evicted every key, and raises it again.
func (n *node) Evict(ctx context.Context) (string, error) {
	if err := n.awake(); err != nil {
		return "", err
	}
	var evicted int
	err := redisDo(ctx, n, "CONFIG RESETSTAT", "CONFIG SET maxmemory-policy allkeys-lru", "CONFIG SET maxmemory 1", "PING",
		"CONFIG SET maxmemory 0", "CONFIG SET maxmemory-policy noeviction")
	if err == nil {
		err = withRedis(ctx, n, func(c *redis.Client) (err error) {
			evicted, err = strconv.Atoi(c.InfoMap(ctx, "stats").Item("Stats", "evicted_keys"))
			return err
		})
	}
	if err == nil && evicted == 0 {
		return "", fmt.Errorf("%w: %s had no key to evict", faults.ErrNoEffect, n.name)
	}
	return fmt.Sprintf("keys that %s evicted: %d", n.name, evicted), err
}
