package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

const homePrefix = "chaoslock-pool-"

// home is a pool's temporary folder, and its sign of life. The pool holds an flock on it, which the kernel
// drops however the process ends. Whatever belongs to a home that can be locked, or is gone, is a leftover.
type home struct {
	mu  sync.Mutex
	dir *os.File
}

// path makes the folder on first use.
func (h *home) path() (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for h.dir == nil {
		tmp, err := filepath.Abs(os.TempDir())
		if err != nil {
			return "", err
		}
		path, err := os.MkdirTemp(tmp, homePrefix)
		if err != nil {
			return "", fmt.Errorf("making a temporary folder: %w", err)
		}
		// Until it is locked the folder looks abandoned, and another run may sweep it away. Then make another.
		dir, err := claim(path)
		if err != nil && !errors.Is(err, errClaimed) && !errors.Is(err, fs.ErrNotExist) {
			return "", errors.Join(fmt.Errorf("locking %s: %w", path, err), os.Remove(path))
		}
		h.dir = dir
	}
	return h.dir.Name(), nil
}

func (h *home) remove() error {
	defer h.abandon()
	if h.dir == nil {
		return nil
	}
	return os.RemoveAll(h.dir.Name())
}

func (h *home) abandon() {
	if h.dir != nil {
		_ = h.dir.Close()
		h.dir = nil
	}
}

var errClaimed = errors.New("in use")

// claim locks a file or folder until the returned file, and every copy that a child inherits, is closed.
func claim(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		err = errClaimed
	} else if err == nil {
		_, err = os.Lstat(path) // whoever held it last may have removed it
	}
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}
