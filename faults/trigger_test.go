package faults_test

import (
	"fmt"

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
