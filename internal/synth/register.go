package synth

type register struct {
	*simulation
	value, written int64
	// replaced is a value whose write had succeeded, as had a plain write that was called after that.
	first, firstAt, replaced int64
}

func (r *register) fresh() int64 {
	if r.written++; r.Values > 0 {
		return 1 + r.Int64N(int64(r.Values))
	}
	return r.written
}

func (r *register) choose(int) (Event, func(*Event) bool) {
	var e Event
	switch r.IntN(5) {
	case 0, 1:
		e = Event{F: "read"}
	case 2, 3:
		e = Event{F: "write", Value: r.fresh(), Time: r.now}
	default:
		e = Event{F: "cas", Old: r.value, Value: r.fresh()}
	}
	return e, func(result *Event) bool {
		switch result.Type = "ok"; {
		case e.F == "read":
			result.Value = r.value
		case e.F == "write" || e.Old == r.value:
			r.value = e.Value
		default:
			result.Type = "fail"
		}
		return true
	}
}

func (r *register) learn(e Event) {
	switch {
	case e.F != "write" || e.Type != "ok":
	case r.first == 0:
		r.first, r.firstAt = e.Value, r.now
	case e.Time > r.firstAt:
		r.replaced = r.first
	}
}

// plant reads a stale value or, since among a few values none is certainly stale, one that was never written.
func (r *register) plant() []Event {
	switch {
	case r.Values > 0:
		return []Event{{Process: r.Clients, F: "read", Value: -1}}
	case r.replaced != 0:
		return []Event{{Process: r.Clients, F: "read", Value: r.replaced}}
	}
	return nil
}
