package zklock_test

import (
	"context"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/suites/locks/zklock"
)

// go-zookeeper by itself would wait 20 s here.
func TestAHandshakeThatIsNeverAnsweredIsTriedAgain(t *testing.T) {
	silent, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	var opening sync.WaitGroup
	defer opening.Wait()
	defer silent.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opening.Go(func() {
		_, _ = zklock.OpenSequential(ctx, lock.Config{Endpoints: []string{silent.Addr().String()}, Lease: 3 * time.Second, Timeout: time.Second})
	})
	_ = silent.SetDeadline(time.Now().Add(12 * time.Second))
	for range 2 {
		conn, err := silent.Accept()
		if err != nil {
			t.Fatalf("the client did not connect again: %v", err)
		}
		defer conn.Close()
	}
}
