package driver

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

const (
	maxLog      = 256 << 10
	quotedLines = 12
)

// tail keeps the end of what a driver logs.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.text = append(t.text, p...); len(t.text) > 2*maxLog {
		t.text = slices.Clone(t.text[len(t.text)-maxLog:])
	}
	return len(p), nil
}

func (t *tail) bytes() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.text)
}

// ending is the last few lines, for an error.
func (t *tail) ending() string {
	text := strings.TrimSpace(string(t.bytes()))
	if text == "" {
		return "its stderr is empty"
	}
	lines := strings.Split(text, "\n")
	lines = lines[max(len(lines)-quotedLines, 0):]
	for i, line := range lines {
		lines[i] = quote([]byte(strings.TrimRight(line, "\r")))
	}
	return "its stderr, with any other log, ends:\n  " + strings.Join(lines, "\n  ")
}

// quote cuts a long line short.
func quote(line []byte) string {
	if short := fmt.Sprintf("%.400s", line); len(short) < len(line) {
		return short + "…"
	}
	return string(line)
}
