package synth

import "slices"

type grant struct {
	process int
	shared  bool
	expires int64
}

// holder is what a client knows.
type holder struct {
	// grants are those that it must still release, newest last. asked is its latest request.
	grants []*grant
	asked  *grant
	// tidying says that the newest may or may not be held, so that it only releases.
	tidying bool
}

type lock struct {
	*simulation
	clients []holder
	live    []*grant
	token   int64
	// unknownReleases is how many could, in a mutex, excuse a second grant.
	unknownReleases int
}

func (l *lock) expire() {
	l.live = slices.DeleteFunc(l.live, func(g *grant) bool { return g.expires != 0 && g.expires < l.now })
}

func (l *lock) admits(g *grant) bool {
	l.expire()
	if l.Model == "semaphore" {
		return len(l.live) < Permits
	}
	return !slices.ContainsFunc(l.live, func(other *grant) bool {
		return (!g.shared || !other.shared) && (!l.nests() || g.process != other.process)
	})
}

func (l *lock) nests() bool { return l.Model == "reentrant" || l.Model == "rwlock" }

func (l *lock) renew(g *grant, result *Event) {
	if l.Model == "lease" {
		g.expires, result.ValidUntil = l.now+l.Lease, l.now+l.Lease
	}
}

func (l *lock) choose(process int) (Event, func(*Event) bool) {
	c := &l.clients[process]
	if len(c.grants) == 0 || l.Model == "reentrant" && !c.tidying && l.IntN(4) == 0 {
		g := &grant{process: process, shared: l.Model == "rwlock" && l.IntN(2) == 0}
		c.asked = g
		return Event{F: "acquire", Shared: g.shared}, func(result *Event) bool {
			if !l.admits(g) && l.Float64() >= l.Sloppy {
				return false
			}
			l.live, result.Type = append(l.live, g), "ok"
			if l.renew(g, result); l.Model == "fenced" {
				l.token++
				result.Token = l.token
			}
			return true
		}
	}
	g, e := c.grants[len(c.grants)-1], Event{F: "release"}
	if l.Model != "mutex" && !c.tidying && l.IntN(8) == 0 {
		e.F = "extend"
	}
	return e, func(result *Event) bool {
		l.expire()
		at := slices.Index(l.live, g)
		switch result.Type = "ok"; {
		case at < 0:
			result.Type = "fail"
		case e.F == "release":
			l.live = slices.Delete(l.live, at, at+1)
		default:
			l.renew(g, result)
		}
		return true
	}
}

// learn has a client release after an unknown acquire, and release again after an unknown release unless a lease will see to it.
func (l *lock) learn(e Event) {
	c := &l.clients[e.Process]
	switch {
	case e.F == "acquire" && e.Type != "fail":
		c.grants, c.tidying = append(c.grants, c.asked), e.Type == "info"
	case e.F == "release" && e.Type == "info" && l.Model != "lease":
		c.tidying = true
		l.unknownReleases++
	case e.F == "release":
		c.grants, c.tidying = c.grants[:len(c.grants)-1], false
	}
}

// plant grants the lock to more newcomers than it has room for, and has them release it.
func (l *lock) plant() []Event {
	n := Permits + 1
	if l.Model == "mutex" {
		n += l.unknownReleases + l.Clients
	}
	events := make([]Event, 2*n)
	for i := range n {
		events[i], events[n+i] = Event{Process: l.Clients + i, F: "acquire"}, Event{Process: l.Clients + i, F: "release"}
	}
	return events
}
