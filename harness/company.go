package harness

import "sync"

// company counts a Runner's trials. One that must run alone waits for the others to finish, and does not hold back
// those that come meanwhile, as a writer at an RWMutex would: one long trial would then leave the machine idle.
type company struct {
	mu      sync.Mutex
	changed sync.Cond
	trials  int
	alone   bool
}

func (c *company) join(alone bool) (leave func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.changed.L == nil {
		c.changed.L = &c.mu
	}
	for c.alone || alone && c.trials > 0 {
		c.changed.Wait()
	}
	c.trials, c.alone = c.trials+1, alone
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.trials, c.alone = c.trials-1, false
		c.changed.Broadcast()
	}
}
