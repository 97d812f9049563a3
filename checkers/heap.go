package checkers

import (
	"container/heap"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// minHeap hands out items in order of a time.
type minHeap[T zone | *history.Op] []struct {
	at   int64
	item T
}

func (h minHeap[T]) Len() int           { return len(h) }
func (h minHeap[T]) Less(i, j int) bool { return h[i].at < h[j].at }
func (h minHeap[T]) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }

// Push and Pop only resize, so that no item is boxed.
func (h *minHeap[T]) Push(any) {}
func (h *minHeap[T]) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}

func (h *minHeap[T]) push(at int64, item T) {
	*h = append(*h, minHeap[T]{{at, item}}...)
	heap.Push(h, nil)
}

func (h *minHeap[T]) pop() T {
	item := (*h)[0].item
	heap.Pop(h)
	return item
}
