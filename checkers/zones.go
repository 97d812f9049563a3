package checkers

import (
	"cmp"
	"iter"
	"slices"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// A zone is a claim on something that had certainly begun by begun, and had not ended before lasted.
// If begun comes first the claim covers the time between, and it is forward. Otherwise it can be an instant anywhere between.
// Gibbons and Korach showed, for registers, that comparing zones decides linearizability. It does for locks too.
type zone struct {
	begun, lasted int64
	id, process   int32
	shared        bool
}

func (z zone) forward() bool { return z.begun < z.lasted }

func sortZones(zones []zone) []zone {
	slices.SortFunc(zones, func(a, b zone) int { return cmp.Or(cmp.Compare(a.begun, b.begun), cmp.Compare(a.id, b.id)) })
	return zones
}

// policy says which claims can stand together: up to permits of any kind, all that are shared, and a reentrant process's own.
type policy struct {
	permits   int
	reentrant bool
}

func (p policy) excludes(a, b zone) bool {
	return (!a.shared || !b.shared) && (!p.reentrant || a.process != b.process)
}

// conflicts yields the index of each zone that the earlier ones leave no room for. The zones must be sorted.
func (p policy) conflicts(zones []zone) iter.Seq[int] {
	return func(yield func(int) bool) {
		active := occupancy{policy: p, byProcess: map[int32]int{}, lastOwn: map[int32]int64{}, lastRoom: history.None, lastShared: history.None}
		for i, z := range zones {
			if room := active.advance(z); z.forward() && !active.admits(z) || !z.forward() && room < z.lasted {
				if !yield(i) {
					return
				}
			}
			if z.forward() {
				active.add(z)
			}
		}
	}
}

// occupancy is the forward zones that cover the present time, and when there was last room for each sort of claim.
type occupancy struct {
	policy
	zones     minHeap[zone]
	exclusive int
	byProcess map[int32]int

	lastRoom, lastShared int64
	lastOwn              map[int32]int64
}

// advance moves to z's beginning, and returns the latest time until then at which there was room for z.
// Room is only ever taken at a zone's beginning, so looking at those times is enough.
func (o *occupancy) advance(z zone) int64 {
	for len(o.zones) > 0 && o.zones[0].at <= z.begun {
		o.count(o.zones.pop(), -1)
	}
	if len(o.zones) < o.permits {
		o.lastRoom = z.begun
	} else if len(o.byProcess) == 1 {
		o.lastOwn[o.zones[0].item.process] = z.begun
	}
	if o.exclusive == 0 {
		o.lastShared = z.begun
	}
	room := o.lastRoom
	if z.shared {
		room = max(room, o.lastShared)
	}
	if own, ok := o.lastOwn[z.process]; ok {
		room = max(room, own)
	}
	return room
}

func (o *occupancy) admits(z zone) bool {
	return len(o.zones) < o.permits || z.shared && o.exclusive == 0 || o.byProcess[z.process] == len(o.zones)
}

func (o *occupancy) add(z zone) {
	o.zones.push(z.lasted, z)
	o.count(z, 1)
}

func (o *occupancy) count(z zone, n int) {
	if !z.shared {
		o.exclusive += n
	}
	if o.reentrant {
		if o.byProcess[z.process] += n; o.byProcess[z.process] == 0 {
			delete(o.byProcess, z.process)
		}
	}
}

// blockers returns the zones that leave the i-th no room: those that span it if they are enough, or else all that meet it.
func (p policy) blockers(zones []zone, i int) []zone {
	z := zones[i]
	var spanning, meeting []zone
	for _, other := range slices.Backward(zones[:i]) {
		if !other.forward() || !p.excludes(other, z) || other.lasted <= min(z.begun, z.lasted) {
			continue
		}
		if meeting = append(meeting, other); other.lasted > z.begun && other.begun < z.lasted {
			if spanning = append(spanning, other); len(spanning) == p.permits {
				return spanning
			}
		}
	}
	return meeting
}
