package cluster

import (
	"context"
	"errors"
	"net"
	"os/exec"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

var redisServer = &server{
	name:      "redis",
	image:     "redis:7.4.3",
	minLease:  200 * time.Millisecond,
	startCost: 100 * time.Millisecond,

	installed: func() error {
		if _, err := exec.LookPath("redis-server"); err != nil {
			return errors.New("redis-server is not on PATH; get it with `apt-get install redis-server` or `brew install redis`")
		}
		return nil
	},
	command: func(p place) command {
		return command{args: []string{
			"redis-server", "--bind", p.host, "--port", strconv.Itoa(p.port), "--dir", p.dir, "--protected-mode", "no",
			"--save", "", "--appendonly", "no",
			// A replica loads from the socket: a file left by a sync would bring old keys back at the next restart.
			"--repl-diskless-sync", "yes", "--repl-diskless-sync-delay", "0", "--repl-diskless-load", "swapdb",
			"--hz", "200", // blocked commands such as WAIT time out on this tick
		}}
	},
	ping: func(ctx context.Context, addr string) error { return redisDo(ctx, addr, "PING") },
	wipe: func(ctx context.Context, addr string) error {
		// Old connections go first, or a command still on its way could land after the flush.
		return errors.Join(redisDo(ctx, addr, "CLIENT", "KILL", "TYPE", "normal"), redisDo(ctx, addr, "FLUSHALL"))
	},
}

// withRedis runs f on a connection of its own. Dialing it here keeps go-redis from retrying and logging.
func withRedis(ctx context.Context, addr string, f func(*redis.Client) error) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	client := redis.NewClient(&redis.Options{
		Dialer:     func(context.Context, string, string) (net.Conn, error) { return conn, nil },
		MaxRetries: -1, PoolSize: 1, DisableIdentity: true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	})
	defer client.Close()
	return f(client)
}

func redisDo(ctx context.Context, addr string, args ...any) error {
	return withRedis(ctx, addr, func(c *redis.Client) error { return c.Do(ctx, args...).Err() })
}
