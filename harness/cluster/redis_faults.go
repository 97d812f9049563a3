package cluster

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/chaoslock/chaoslock/faults"
)

// applyErrors puts Redis in the real state in which it gives the errors that faults ask for: out of memory, or a replica of nothing.
func (n *node) applyErrors(ctx context.Context) error {
	if !n.alert() {
		n.behind.Store(true)
		return nil
	}
	commands := []string{fmt.Sprint("CONFIG SET maxmemory ", min(n.full.Load(), 1))}
	if n.readOnly.Load() > 0 {
		commands = append(commands, "REPLICAOF "+loopback+" 0") // nothing can listen there
	} else if n.cluster.Topology.can&faults.Demotable != 0 {
		commands = append(commands, "REPLICAOF NO ONE")
	}
	return redisDo(ctx, n, commands...)
}

func (n *node) countError(with string, change int32) {
	if with == faults.ReadOnly {
		n.readOnly.Add(change)
	} else {
		n.full.Add(change)
	}
}

func (n *node) StopRefusing(ctx context.Context, with string) error {
	n.countError(with, -1)
	return n.applyErrors(ctx)
}

func (n *node) Refuse(ctx context.Context, with string) (string, error) {
	if err := n.awake(); err != nil {
		return "", err
	}
	n.countError(with, 1)
	if err := n.applyErrors(ctx); err != nil {
		return "", err
	}
	if err := redisDo(ctx, n, "SET chaoslock:canary 0"); !strings.Contains(fmt.Sprint(err), ": "+strings.ToUpper(with)) {
		return "", errors.Join(fmt.Errorf("%w: %s answers a write with %s", faults.ErrNoEffect, n.name, fmt.Sprint(err)), n.StopRefusing(ctx, with))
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
	err = errors.Join(err, n.applyErrors(ctx))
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
