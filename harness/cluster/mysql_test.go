//go:build chaos

package cluster_test

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/chaoslock/chaoslock/harness/cluster"
	"github.com/chaoslock/chaoslock/internal/testpool"
)

func TestAnImageWithoutMariaDBIsToldWhatIsNeeded(t *testing.T) {
	testpool.New(t, cluster.Docker, "redis")
	image := "chaoslock/redis"
	if exec.CommandContext(t.Context(), "docker", "image", "inspect", image).Run() != nil {
		image = cluster.RedisImage()
	}
	docker := func(args ...string) string {
		out, err := exec.CommandContext(context.WithoutCancel(t.Context()), "docker", args...).Output()
		must(t, err)
		return strings.TrimSpace(string(out))
	}
	// The image that make builds has every server, with mariadbd in /usr/sbin.
	container := docker("create", image, "true")
	defer docker("rm", "--volumes", container)
	image = docker("commit", "--change", "ENV PATH=/usr/bin:/bin", container)
	defer docker("rmi", image)

	pool, err := cluster.NewPool(cluster.Options{Images: map[string]string{"mysql": image}})
	must(t, err)
	defer func() { must(t, pool.Close()) }()
	topology, err := cluster.FindTopology("mysql")
	must(t, err)
	if _, err := pool.Get(t.Context(), topology); !strings.Contains(fmt.Sprint(err), "not MySQL itself") {
		t.Errorf("got %v", err)
	}
}
