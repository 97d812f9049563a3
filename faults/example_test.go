package faults_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/chaoslock/chaoslock/faults"
)

func ExampleNewLink() {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	link, err := faults.NewLink(faults.LinkConfig{Upstream: server.Listener.Addr().String})
	if err != nil {
		log.Print(err)
		return
	}
	defer link.Close()

	slow := &faults.Rule{Delay: 20 * time.Millisecond}
	lift := link.Add(faults.Replies, slow)
	defer lift()
	start := time.Now()
	if reply, err := server.Client().Get("http://" + link.Addr()); err == nil { //nolint:noctx // an example
		defer reply.Body.Close()
		fmt.Println(reply.Status, time.Since(start) >= slow.Delay, slow.Hits() > 0)
	}
	// Output: 404 Not Found true true
}
