package result

// Work is what came of a run's orders. Times are in the story's own seconds.
type Work struct {
	Seconds float64 `json:"seconds"`
	// An order is done, finds its item sold out or its job done before, is given up after a step has failed, or is left in the queue.
	Done       int64 `json:"done"`
	SoldOut    int64 `json:"sold_out"`
	DoneBefore int64 `json:"done_before"`
	GaveUp     int64 `json:"gave_up"`
	Unserved   int64 `json:"unserved"`

	Retries int64 `json:"retries"`
	// Deadlocks counts those that the database broke.
	Deadlocks int64 `json:"deadlocks"`
	Grants    int64 `json:"grants"`
	PeakQueue int64 `json:"peak_queue"`
	// LockWait is from an acquire's start to its grant, and QueueWait from an order's arrival to its start.
	LockWait  Spread `json:"lock_wait"`
	QueueWait Spread `json:"queue_wait"`
}

// Spread sums up a list of durations, in seconds.
type Spread struct {
	Median float64 `json:"median"`
	P99    float64 `json:"p99"`
	Max    float64 `json:"max"`
}

// Served counts the orders that were taken to an end.
func (w Work) Served() int64 { return w.Done + w.SoldOut + w.DoneBefore + w.GaveUp }
