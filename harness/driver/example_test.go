package driver_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/chaoslock/chaoslock/harness/driver"
	"github.com/chaoslock/chaoslock/harness/lock"
)

// patient waits for a lock that never comes free.
type patient struct{}

func (patient) Acquire(ctx context.Context, _ lock.Request) (lock.Grant, error) {
	<-ctx.Done()
	return lock.Grant{}, lock.ErrRefused
}

func (patient) Release(context.Context, string) error { return nil }
func (patient) Features() lock.Features               { return lock.Features{Cancel: true} }

func ExampleServe() {
	requests := strings.NewReader(`{"id":1,"op":"open","client":0,"topology":"none","endpoints":[],"lease_ms":500}
{"id":2,"op":"acquire","key":"k","wait_ms":60000}
{"id":2,"op":"cancel"}
`)
	replies, out := io.Pipe()
	go func() {
		open := func(context.Context, lock.Config) (lock.Lock, error) { return patient{}, nil }
		if err := driver.Serve(context.Background(), requests, out, open); err != nil {
			log.Fatal(err)
		}
	}()
	for range 2 {
		var line string
		_, _ = fmt.Fscanln(replies, &line)
		fmt.Println(line)
	}
	// Output:
	// {"id":1,"type":"ok","features":["cancel"]}
	// {"id":2,"type":"fail","error":"refused"}
}

// A driver in Go is a program with this for its main.
func ExampleMain() {
	driver.Main(func(context.Context, lock.Config) (lock.Lock, error) { return patient{}, nil })
}

func ExampleKind() {
	const script = `read -r open; echo '{"id":1,"type":"ok","features":["fair"]}'; read -r close; echo '{"id":2,"type":"ok"}'`
	l, err := driver.Kind("sh", "-c", script).Open(context.Background(), lock.Config{Topology: "none"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(lock.AbilitiesOf(l).Fair, l.(io.Closer).Close())
	// Output: true <nil>
}
