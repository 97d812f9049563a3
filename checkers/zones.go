package checkers

import (
	"iter"
	"sort"
)

// A zone is something exclusive that had certainly begun by begun, and had not ended before lasted.
// If lasted comes first, it may have been an instant anywhere between the two.
// Gibbons and Korach showed that zones fit in one order unless two of them must each precede the other.
type zone struct{ begun, lasted int64 }

// conflicts yields each zone that cannot be ordered with an earlier one, after that earlier one.
// The n zones must be in order of begun.
func conflicts(n int, at func(int) zone) iter.Seq2[int, int] {
	return func(yield func(earlier, later int) bool) {
		// Only a zone that outlasts all before it can be the earlier of a pair.
		type record struct {
			zone
			index int
		}
		var records []record
		for i := range n {
			z := at(i)
			if len(records) > 0 && records[len(records)-1].lasted > z.begun {
				r := sort.Search(len(records), func(r int) bool { return records[r].begun >= z.lasted }) - 1
				if r >= 0 && records[r].lasted > z.begun && !yield(records[r].index, i) {
					return
				}
			}
			if len(records) == 0 || z.lasted > records[len(records)-1].lasted {
				records = append(records, record{z, i})
			}
		}
	}
}
