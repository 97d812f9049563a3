// Package synth makes histories for tests and benchmarks, by simulating clients of a correct lock or register.
package synth

import (
	"iter"
	"math/rand/v2"
	"strconv"
)

// Permits is the size of the semaphore that is simulated.
const Permits = 2

// Spec describes a history.
type Spec struct {
	// Model is one of the checkers' models.
	Model        string
	Ops, Clients int
	// Busy clients call again as soon as a call returns. Others are idle a third of the time.
	Busy bool
	// Unknown is the share of operations that end in info. Each takes effect at once, later, or never.
	Unknown float64
	// Values is how many values a register takes. With 0, no value is written twice.
	Values int
	// Lease is in ticks of the simulation, in each of which one client moves. It applies to the lease model.
	Lease int64
	// Sloppy is the share of tries at which a lock ignores its holders.
	Sloppy float64
	// Violation plants one, 99% of the way through.
	Violation bool
	Seed      uint64
}

// Event is a line of a history. Zero stands for an absent Token or ValidUntil, and for a nil value.
type Event struct {
	Time              int64
	Process           int
	Type, F           string
	Old, Value        int64
	Token, ValidUntil int64
	Shared            bool
}

// AppendJSON adds the event as a line.
func (e Event) AppendJSON(b []byte) []byte {
	number := func(prefix string, n int64) {
		if b = append(b, prefix...); n == 0 {
			b = append(b, "null"...)
		} else {
			b = strconv.AppendInt(b, n, 10)
		}
	}
	b = strconv.AppendInt(append(b, `{"time":`...), e.Time, 10)
	b = strconv.AppendInt(append(b, `,"process":`...), int64(e.Process), 10)
	b = append(b, `,"type":"`+e.Type+`","f":"`+e.F+`","key":"k"`...)
	switch e.F {
	case "cas":
		number(`,"value":[`, e.Old)
		number(`,`, e.Value)
		b = append(b, ']')
	case "read", "write":
		number(`,"value":`, e.Value)
	}
	if e.Token != 0 {
		number(`,"token":`, e.Token)
	}
	if e.ValidUntil != 0 {
		number(`,"valid_until":`, e.ValidUntil)
	}
	if e.Shared {
		b = append(b, `,"mode":"shared"`...)
	}
	return append(b, "}\n"...)
}

// store is what the clients use.
type store interface {
	// choose returns a client's next operation, and its effect. That fills in the result, or reports false if it must wait.
	choose(process int) (Event, func(result *Event) bool)
	// learn tells a client's outcome.
	learn(Event)
	// plant returns operations, each as its outcome, that break the model if they come now. It may return none yet.
	plant() []Event
}

type client struct {
	op             Event
	apply          func(*Event) bool
	busy, finished bool
}

type simulation struct {
	Spec
	*rand.Rand
	now int64
}

// Events simulates the history. The same Spec always gives the same one.
func (spec Spec) Events() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		s := &simulation{Spec: spec, Rand: rand.New(rand.NewPCG(spec.Seed, 1))}
		var st store = &register{simulation: s}
		if spec.Model != "register" {
			st = &lock{simulation: s, clients: make([]holder, spec.Clients)}
		}
		going := true
		emit := func(e Event, typ string) {
			s.now++
			if e.Time, e.Type = s.now, typ; typ == "invoke" {
				if e.Token, e.ValidUntil = 0, 0; e.F == "read" {
					e.Value = 0
				}
			}
			going = going && yield(e)
		}
		clients := make([]client, spec.Clients)
		var late []client
		for ops, toPlant := 0, spec.Violation; going && (ops < spec.Ops || toPlant); s.now++ {
			if toPlant && ops >= spec.Ops-spec.Ops/100-1 {
				for _, e := range st.plant() {
					emit(e, "invoke")
					emit(e, "ok")
					toPlant = false
				}
			}
			if len(late) > 0 && s.IntN(4*spec.Clients) == 0 {
				late[0].apply(&late[0].op)
				late = late[1:]
			}
			p := s.IntN(spec.Clients)
			c := &clients[p]
			calls := !c.busy
			switch {
			case calls:
			case !c.finished:
				c.finished = c.apply(&c.op) || s.IntN(50*spec.Clients) == 0 // a wait may time out
				if c.finished && c.op.Type == "" {
					c.op.Type = "fail"
				}
			default:
				c.busy, calls = false, spec.Busy
				emit(c.op, c.op.Type)
				st.learn(c.op)
			}
			if calls {
				c.op, c.apply = st.choose(p)
				c.op.Process, c.busy, c.finished, ops = p, true, false, ops+1
				emit(c.op, "invoke")
			}
			if calls && s.Float64() < spec.Unknown {
				if fate := s.IntN(3); fate == 0 {
					unseen := c.op
					c.apply(&unseen)
				} else if fate == 1 && c.op.F != "acquire" {
					late = append(late, *c)
				}
				c.op.Type, c.finished = "info", true
			}
		}
	}
}
