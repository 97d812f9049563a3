package workload

import (
	"fmt"
	"sync"

	"github.com/chaoslock/chaoslock/harness/lock"
)

// stock is the guarded resource. Each read and write is atomic; only the lock keeps a pair of them together.
type stock struct {
	fencing bool

	mu    sync.Mutex
	left  int64
	fence int64
}

// admit checks reads too: otherwise an old holder could still write between a new holder's read and its write.
func (s *stock) admit(token int64) error {
	if s.fencing && token < s.fence {
		return fmt.Errorf("%w: token %d is older than %d", lock.ErrRefused, token, s.fence)
	}
	s.fence = max(s.fence, token)
	return nil
}

func (s *stock) read(token int64) (int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.left, s.admit(token)
}

func (s *stock) write(left, token int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.admit(token); err != nil {
		return err
	}
	s.left = left
	return nil
}

func (s *stock) audit() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.left
}
