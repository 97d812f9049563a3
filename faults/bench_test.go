//go:build chaos

package faults_test

import (
	"context"
	"net"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"

	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/faults/wire"
)

func startRedis(b *testing.B) string {
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(b, err)
	addr := l.Addr().String()
	_, port, _ := net.SplitHostPort(addr)
	must(b, l.Close())
	server := exec.CommandContext(b.Context(), "redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", b.TempDir())
	must(b, server.Start())
	b.Cleanup(func() { _ = server.Wait() })
	probe := redis.NewClient(&redis.Options{Addr: addr, DialerRetries: 100})
	defer probe.Close()
	must(b, probe.Ping(b.Context()).Err())
	return addr
}

// BenchmarkGate reports the throughput of eight Redis clients through a link with no fault, over that through bare toxiproxy.
// "tapped" also parses every message, as a link does when a trigger waits for one. The three take turns, so that noise falls on all.
func BenchmarkGate(b *testing.B) {
	addr := startRedis(b)
	bare := toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), "bare", "127.0.0.1:0", addr)
	must(b, bare.Start())
	defer bare.Stop()
	addrs := []string{bare.Listen}
	var board faults.Board
	for _, tap := range []func(*faults.Message){nil, func(m *faults.Message) { board.Announce(faults.Event{Message: m}) }} {
		link, err := faults.NewLink(faults.LinkConfig{Upstream: func() string { return addr }, Protocol: wire.RESP, Tap: tap})
		must(b, err)
		defer link.Close()
		addrs = append(addrs, link.Addr())
	}
	var ops [3]atomic.Int64
	turns := 0
	for b.Loop() {
		for i, addr := range addrs {
			client, end := redis.NewClient(&redis.Options{Addr: addr}), time.Now().Add(200*time.Millisecond)
			var clients sync.WaitGroup
			for range 8 {
				clients.Go(func() {
					for time.Now().Before(end) && client.Set(context.Background(), "k", "v", 0).Err() == nil {
						ops[i].Add(1)
					}
				})
			}
			clients.Wait()
			must(b, client.Close())
		}
		turns++
	}
	b.ReportMetric(float64(ops[0].Load())*5/float64(turns), "bare-ops/s")
	b.ReportMetric(float64(ops[1].Load())/float64(ops[0].Load()), "gate/bare")
	b.ReportMetric(float64(ops[2].Load())/float64(ops[0].Load()), "tapped/bare")
}
