package cluster

import (
	"context"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/chaoslock/chaoslock/faults/wire"
)

const redisLease = 200 * time.Millisecond

var redisProgram = &program{
	name: "redis", image: "redis:7.4.3", protocol: wire.RESP,
	installed: func() error { return onPath("redis-server", "redis-server", "redis") },
}

var redisServer = &server{
	name: "redis", program: redisProgram, ports: 1, startCost: 100 * time.Millisecond,
	command: func(n *node, p place) command {
		args := []string{
			"redis-server", "--bind", p.host, "--port", n.port(0), "--dir", p.dir, "--protected-mode", "no",
			// Each write reaches the kernel before its reply is sent, which is enough to outlive a kill.
			"--save", "", "--appendonly", "yes", "--appendfsync", "no",
			"--repl-diskless-sync", "yes", "--repl-diskless-sync-delay", "0", "--repl-diskless-load", "swapdb",
			"--hz", "200", // blocked commands such as WAIT time out on this tick
		}
		if s, ok := n.cluster.layout.(*sentinels); ok {
			args = append(args, "--replica-announce-ip", s.dialHost, "--replica-announce-port", portOf(s.public[n.index]))
		}
		return command{args: args}
	},
	ping: redisPing,
	wipe: func(ctx context.Context, n *node) error {
		// Old connections go first, or a command still on its way could land after the flush.
		return redisDo(ctx, n, "CLIENT KILL TYPE normal", "REPLICAOF NO ONE", "CONFIG SET maxmemory 0", "FLUSHALL")
	},
}

func redisPing(ctx context.Context, n *node) error { return redisDo(ctx, n, "PING") }

// withRedis runs f on a connection of its own. Dialing it here keeps go-redis from retrying and logging.
func withRedis(ctx context.Context, n *node, f func(*redis.Client) error) error {
	conn, done, err := dial(ctx, n.addr())
	if err != nil {
		return err
	}
	defer done()
	client := redis.NewClient(&redis.Options{
		Dialer:     func(context.Context, string, string) (net.Conn, error) { return conn, nil },
		MaxRetries: -1, PoolSize: 1, DisableIdentity: true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	})
	defer client.Close()
	return f(client)
}

// redisDo runs commands whose words have no spaces in them, until one fails.
func redisDo(ctx context.Context, n *node, commands ...string) error {
	return withRedis(ctx, n, func(c *redis.Client) error {
		for _, command := range commands {
			var args []any
			for word := range strings.FieldsSeq(command) {
				args = append(args, word)
			}
			if err := c.Do(ctx, args...).Err(); err != nil {
				return fmt.Errorf("%s on %s: %w", command, n.name, err)
			}
		}
		return nil
	})
}
