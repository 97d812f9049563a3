package explore

import (
	"fmt"
	"slices"

	"github.com/chaoslock/chaoslock/faults"
	"github.com/chaoslock/chaoslock/harness/scenario"
)

// calmProbes have no fault at all.
func (s subject) calmProbes() (probes []probe) {
	for _, op := range s.allOperations() {
		probes = append(probes, s.probe(string(op)+"/no-fault", fmt.Sprintf("A client %s, and nothing goes wrong.", op.verb()), play{op: op}))
	}
	return append(probes, probe{name: "contention", story: "Three clients take turns as fast as they can.", scenario: s.crowd()})
}

func (s subject) crowd() scenario.Scenario {
	turn := steps{s.insist(20), pause(s.leases(0.02))}
	if turn[0].Else = scenario.Skip; s.Extend {
		turn = append(turn, extend())
	}
	turn = append(turn, release())
	c := s.scenario(turn, turn, turn)
	if c.Workload.StepsOf, c.Workload.Rounds = nil, 10; s.MinHold > 0 {
		c.Workload.Rounds = 2
	}
	return c
}

func (s subject) stall(op operation, with ...faults.Fault) play {
	return play{op: op, stalls: true, poll: s.expiry(), faults: with}
}

// holderProbes have the holder stall past its lease, or die.
func (s subject) holderProbes() (probes []probe) {
	freeze := lasting(faults.Fault{When: &faults.Trigger{Client: new(0), Before: stalled}, Do: "pause", On: []string{"client-0"}})
	for _, op := range s.operations(holding, extending, releasing) {
		probes = append(probes, s.probe(string(op)+"/after-idling", fmt.Sprintf("A holder idles for longer than its lease, and then %s.", op.verb()), s.stall(op)))
		if s.mortal() {
			probes = append(probes, s.probe(string(op)+"/after-a-pause", fmt.Sprintf("A holder is frozen for longer than its lease, and then %s.", op.verb()), s.stall(op, freeze)))
		}
	}
	if s.Extend {
		probes = append(probes, probe{
			name: "extend/after-a-rival-has-been", story: "A holder idles while a rival takes and releases the lock, and then extends.",
			scenario: s.staged(
				steps{named(held, s.insist(0)), awaitFor(rival, 2*s.expiry()), extend(), named(again, release())},
				steps{await(held), s.poll(s.expiry()), named(rival, release())}),
		})
	}
	for _, op := range s.operations(acquiring, extending) {
		if death := (faults.Fault{When: after(probed), Do: "kill", On: []string{"client-0"}}); s.mortal() {
			probes = append(probes, s.probe(string(op)+"/then-dies", fmt.Sprintf("A client %s, and then dies.", op.verb()), play{op: op, faults: []faults.Fault{death}}))
		}
	}
	return probes
}

// waiterProbes have client 0 wait for client 1's lock and drop out, with client 2 behind it.
func (s subject) waiterProbes() []probe {
	const queued, behind = "queued", "behind"
	queue := func(name, words string, patience scenario.Step, timed bool, with ...faults.Fault) probe {
		outlast := s.leases(0.5)
		if s.Renews { // past the end of the waiter's session
			outlast = s.expiry()
		}
		var holdsOn steps
		if timed {
			holdsOn = steps{keep(probed, s.slack())}
		}
		parts := []steps{
			{await(held), named(probed, patience), keep("", s.leases(0.1)), release()},
			slices.Concat(steps{named(held, s.insist(0)), named(queued, keep("", s.leases(0.3)))}, holdsOn, steps{keep("", outlast), release()}),
			{await(held), pause(s.leases(0.15)), named(behind, s.insist(3)), keep(probed, s.slack()), named(again, release())},
		}
		if timed {
			parts = append(parts, steps{await(queued), required("cancel", awaitFor(probed, s.slack()))})
		}
		c := s.staged(parts...)
		for _, f := range with {
			if f.When, f.On = after(queued), []string{"client-0"}; f.Do == "pause" || f.Do == "partition" {
				f.Until, f.For = after(behind), 2*s.expiry()
			}
			c.Faults = append(c.Faults, f)
		}
		return probe{name: "waiter/" + name, story: "A waiter " + words + ", with another behind it, while the holder holds on.", scenario: c}
	}
	brief, long := try(), s.wish(3)
	brief.For = new(s.leases(0.3))
	probes := []probe{queue("times-out", "times out", brief, false)}
	if s.cancellable() {
		probes = append(probes, queue("cancelled", "is cancelled", long, s.Cancel, faults.Fault{Do: "cancel"}))
	} else {
		probes = append(probes, probe{name: "waiter/cancelled", lacks: "cancel"})
	}
	if s.mortal() {
		probes = append(probes,
			queue("dies", "dies", long, false, faults.Fault{Do: "kill"}),
			queue("paused", "is frozen", long, false, faults.Fault{Do: "pause"}))
	}
	if !s.serverless() {
		probes = append(probes, queue("cut-off", "is cut off", long, false, faults.Fault{Do: "partition"}))
	}
	return probes
}
