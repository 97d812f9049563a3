package checkers

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// tokensAgainstOrder looks for two holds that cannot come in the order of their tokens. The zones are sorted, and have no conflict.
func (s *subject) tokensAgainstOrder(zones []zone) finding {
	forward := slices.DeleteFunc(slices.Clone(zones), func(z zone) bool { return !z.forward() })
	// around returns the forward zone that t is strictly inside. Nothing else can happen there.
	around := func(t int64) (zone, bool) {
		i := sort.Search(len(forward), func(i int) bool { return forward[i].lasted > t })
		if i == len(forward) || forward[i].begun >= t {
			return zone{}, false
		}
		return forward[i], true
	}
	token := func(z zone) int64 { return s.holds[z.id].token() }
	zones = slices.DeleteFunc(zones, func(z zone) bool { return token(z) == history.None })
	slices.SortStableFunc(zones, func(a, b zone) int { return cmp.Compare(token(a), token(b)) })

	// Of the holds with lower tokens, longest is the one that must last the longest, until busy.
	var longest zone
	busy := int64(history.None)
	for i, z := range zones {
		involved := []zone{longest, z}
		begun, lasted := z.begun, z.lasted
		if !z.forward() {
			if obstacle, ok := around(begun); ok {
				begun, involved = obstacle.begun, append(involved, obstacle)
			}
			if obstacle, ok := around(lasted); ok {
				lasted = obstacle.lasted
			}
		}
		switch {
		case i > 0 && token(zones[i-1]) == token(z):
			return s.describeTokens("%[1]s and %[3]s were both granted token %[2]d", zones[i-1:i+1])
		case begun < busy:
			return s.describeTokens("%[3]s must have had the lock before %[1]s, and yet its token is the higher: %[4]d against %[2]d", involved)
		case lasted > busy:
			longest, busy = z, lasted
		}
	}
	return nil
}

func (s *subject) describeTokens(format string, zones []zone) finding {
	return func() (string, []Event) {
		var witness []Event
		for _, z := range zones {
			witness = append(append(witness, s.called(s.holds[z.id].acquire)), s.tenure(&s.holds[z.id])...)
		}
		a, b := s.holds[zones[0].id].acquire, s.holds[zones[1].id].acquire
		return fmt.Sprintf(format, s.who(a), a.Token, s.who(b), b.Token), witness
	}
}
