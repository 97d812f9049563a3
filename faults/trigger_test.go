package faults_test

import (
	"fmt"
	"testing"

	"github.com/chaoslock/chaoslock/faults"
)

func ExampleBoard() {
	var board faults.Board
	board.On(faults.Trigger{Client: new(1), After: "acquire", Nth: 2}, func(faults.Event) { fmt.Println("  fault") })
	for _, client := range []int{1, 0, 1, 1} {
		fmt.Println("client", client)
		board.Announce(faults.Event{Client: client, Before: "acquire"})
		board.Announce(faults.Event{Client: client, After: "acquire"})
	}
	// Output:
	// client 1
	// client 0
	// client 1
	//   fault
	// client 1
}

func TestATriggerCountsSinceItsStep(t *testing.T) {
	var board faults.Board
	fired := 0
	board.On(faults.Trigger{Client: new(0), After: "read", Since: "second"}, func(faults.Event) { fired++ })
	for _, e := range []faults.Event{{After: "read"}, {Client: 1, Before: "second"}, {After: "read"}, {Before: "second"}} {
		if board.Announce(e); fired > 0 {
			t.Fatalf("it fired at %+v", e)
		}
	}
	if board.Announce(faults.Event{After: "read"}); fired != 1 {
		t.Error("it never fired")
	}
}
