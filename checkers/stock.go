package checkers

import (
	"fmt"
	"iter"
	"slices"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// lostUpdates finds two sales that deducted the same item, or else a final stock that misses a sale.
func lostUpdates(s *subject) iter.Seq[finding] {
	return func(yield func(finding) bool) {
		if s.Header.Stock == nil {
			return
		}
		var sales int64
		var lastSale *history.Op
		first := map[history.Value]*history.Op{}
		for write := range s.succeeded(history.Write) {
			sales++
			if lastSale == nil || write.Return > lastSale.Return {
				lastSale = write
			}
			twin := first[write.Value]
			if twin == nil {
				first[write.Value] = write
			} else if !yield(func() (string, []Event) {
				return fmt.Sprintf("%s and %s each sold an item, and both wrote %s: one deduction is lost", s.who(twin), s.who(write), s.Text(write.Value)),
					slices.Concat(s.sale(twin), s.sale(write))
			}) {
				return
			}
		}
		if sales == 0 || int64(len(first)) < sales {
			return
		}
		for read := range s.succeeded(history.Read) {
			if left, ok := read.Value.Int(); ok && read.Call > lastSale.Return && left > *s.Header.Stock-sales {
				yield(func() (string, []Event) {
					return fmt.Sprintf("%d of %d items were sold, yet %d are left", sales, *s.Header.Stock, left),
						[]Event{s.returned(lastSale), s.returned(read)}
				})
				return
			}
		}
	}
}

// sale is a write with the read that it was based on.
func (s *subject) sale(write *history.Op) []Event {
	events := []Event{s.returned(write)}
	for read := range s.succeeded(history.Read) {
		if read.Process == write.Process && read.Call <= write.Call {
			events = append(events[:1], s.returned(read))
		}
	}
	return events
}

func oversells(s *subject) iter.Seq[finding] {
	return func(yield func(finding) bool) {
		if s.Header.Stock == nil {
			return
		}
		stock, sales := *s.Header.Stock, slices.Collect(s.succeeded(history.Write))
		for read := range s.succeeded(history.Read) { // a sale whose outcome nobody learnt shows only here
			if left, ok := read.Value.Int(); ok && left < 0 && int64(len(sales)) <= stock {
				yield(func() (string, []Event) {
					return fmt.Sprintf("more than %d items were sold: the stock is %d", stock, left), []Event{s.returned(read)}
				})
				return
			}
		}
		for i, write := range sales {
			if int64(i) >= stock && !yield(func() (string, []Event) {
				return fmt.Sprintf("%d items were sold from a stock of %d; %s sold the first too many", len(sales), stock, s.who(write)), s.sale(write)
			}) {
				return
			}
		}
	}
}

// doubtfulSales finds a write with no known outcome that, if it took effect, deducted the same item as another.
func (s *scope) doubtfulSales() []string {
	isSale := func(op history.Op) bool { return op.F == history.Write && op.Outcome != history.Fail }
	if s.Header.Stock == nil || !slices.ContainsFunc(s.Ops, func(op history.Op) bool { return isSale(op) && op.Outcome == history.Info }) {
		return nil
	}
	type sale struct {
		key   int32
		value history.Value
	}
	first := map[sale]*history.Op{}
	for i := range s.Ops {
		if op := &s.Ops[i]; isSale(*op) {
			twin := first[sale{op.Key, op.Value}]
			if twin != nil && (twin.Outcome == history.Info || op.Outcome == history.Info) {
				return []string{fmt.Sprintf("%s and %s both wrote %s, and one of them never learnt whether it had: if so, a deduction is lost", s.who(twin), s.who(op), s.value(op.Value))}
			}
			first[sale{op.Key, op.Value}] = op
		}
	}
	return nil
}
