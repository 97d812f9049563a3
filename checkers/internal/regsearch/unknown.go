package regsearch

import "github.com/chaoslock/chaoslock/checkers/history"

// class is the operations of unknown outcome that make the same change. Once called they are interchangeable, so a state only counts them.
type class struct {
	change
	calls []int64
}

type unknowns struct {
	classes map[change]*class
	// casFrom lists the cas classes by the value that they need. bridges are the writes of such a value.
	casFrom map[history.Value][]*class
	bridges []*class
	writes  []*class
}

func (u *unknowns) add(c change, call int64) {
	if u.classes == nil {
		u.classes, u.casFrom = map[change]*class{}, map[history.Value][]*class{}
	}
	k := u.classes[c]
	if k == nil {
		k = &class{change: c}
		if u.classes[c] = k; c.blind {
			u.writes = append(u.writes, k)
		} else {
			u.casFrom[c.from] = append(u.casFrom[c.from], k)
		}
	}
	k.calls = append(k.calls, call)
}

func (u *unknowns) findBridges() {
	for _, k := range u.writes {
		if len(u.casFrom[k.to]) > 0 {
			u.bridges = append(u.bridges, k)
		}
	}
}

// spent is a list of the unknown operations that a state has used, newest first. States share its tail. Nil is empty.
type spent struct {
	class *class
	// ofClass and total count this entry and those after it.
	ofClass, total int
	rest           *spent
}

func (s *spent) len() int {
	if s == nil {
		return 0
	}
	return s.total
}

func (s *spent) count(k *class) int {
	for ; s != nil; s = s.rest {
		if s.class == k {
			return s.ofClass
		}
	}
	return 0
}

// within reports whether s has used no more of any class than other has.
func (s *spent) within(other *spent) bool {
	if s.len() > other.len() {
		return false
	}
	for tail := other; s != tail; {
		if tail.len() > s.len() {
			tail = tail.rest
			continue
		}
		if other.count(s.class) < s.ofClass {
			return false
		}
		s = s.rest
	}
	return true
}
