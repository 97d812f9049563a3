package cluster

import (
	"context"
	"time"
)

// server is a program, described once for both runtimes.
type server struct {
	name string
	// image is the pinned official image. The server is started the same way in any image, whatever its entrypoint.
	image string
	// installed returns an error that names what this host lacks.
	installed func() error
	command   func(place) command

	minLease time.Duration
	// startCost is about how long a start takes, the runtime's own share aside.
	startCost time.Duration

	// ping succeeds if the server answers its protocol. It and wipe use the harness's own connection, around the links.
	ping func(ctx context.Context, addr string) error
	// wipe removes all that a trial can have left.
	wipe func(ctx context.Context, addr string) error
}

// place is where an instance runs, as the server itself sees it.
type place struct {
	dir, host string
	port      int
	container bool
}

type command struct {
	args []string
	// files go into the place's dir.
	files map[string]string
}

// runtime is a way to run servers.
type runtime interface {
	// check returns an error, which says what to do, unless s can be run. It may pull an image if pull is set.
	check(ctx context.Context, s *server, pull bool) error
	// create prepares an instance that will answer on that port of loopback.
	create(ctx context.Context, name string, s *server, port int) (instance, error)
	// host returns the address on which to listen for servers, and the name by which they reach it.
	host(ctx context.Context) (listen, dial string, err error)
	// cost is about how long the runtime takes to kill or start an instance.
	cost() time.Duration
	close(ctx context.Context) error
}

// instance is one server under a runtime. It keeps its port and its files across restarts.
type instance interface {
	start(ctx context.Context) error
	// kill returns once the server is gone.
	kill(ctx context.Context) error
	running(ctx context.Context) bool
	// logs returns what the server has printed since the last call.
	logs(ctx context.Context) ([]byte, error)
	remove(ctx context.Context) error
}
