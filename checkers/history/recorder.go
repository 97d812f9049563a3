package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"
)

// Recorder stamps events with one monotonic clock and writes each straight to a file, so that a crash loses none.
// Record an invocation before making the call and its outcome after the return: delay then only widens the operation.
// It is safe for concurrent use.
type Recorder struct {
	start time.Time

	mu   sync.Mutex
	file *os.File
	// size is that of the whole lines in the file. enc writes the next to pending.
	size    int64
	pending bytes.Buffer
	enc     *json.Encoder
	err     error
}

type line struct {
	Time       int64           `json:"time"`
	Process    processName     `json:"process"`
	Type       string          `json:"type"`
	F          string          `json:"f"`
	Key        string          `json:"key,omitempty"`
	Mode       string          `json:"mode,omitempty"`
	Value      json.RawMessage `json:"value,omitempty"`
	Token      int64           `json:"token,omitempty"`
	ValidUntil *int64          `json:"valid_until,omitempty"`
	Error      string          `json:"error,omitempty"`
	Fault      int             `json:"fault,omitempty"`
	On         []string        `json:"on,omitempty"`
	Lasts      bool            `json:"lasts,omitempty"`
	LosesData  bool            `json:"loses_data,omitempty"`
	Touched    []processName   `json:"touched,omitzero"`
	CutOff     []processName   `json:"cut_off,omitzero"`
	Paused     []processName   `json:"paused,omitempty"`
	Degraded   bool            `json:"degraded,omitempty"`
}

// processName is written as a number where it is one, as Jepsen does.
type processName string

func (p processName) MarshalJSON() ([]byte, error) {
	if n, err := strconv.Atoi(string(p)); err == nil {
		return json.Marshal(n)
	}
	return json.Marshal(string(p))
}

// Start is the moment that the history's times count from.
func (r *Recorder) Start() time.Time { return r.start }

// Create starts a history at path. Its clock starts now.
func Create(path string, header Header) (*Recorder, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, fmt.Errorf("starting the history: %w", err)
	}
	r := &Recorder{start: time.Now(), file: file}
	r.enc = json.NewEncoder(&r.pending)
	r.enc.SetEscapeHTML(false)
	header.Version = Version
	if r.err = r.enc.Encode(header); r.err == nil {
		r.err = r.flush()
	}
	return r, nil
}

// Record adds a client's event.
func (r *Recorder) Record(e Event) {
	l := line{Process: AuditorName, Type: e.Type.String(), F: e.F.String(), Key: e.Key, Mode: e.Mode.String(), Token: e.Token, Error: e.Error}
	if e.Process == Arrivals {
		l.Process = ArrivalsName
	} else if e.Process != Auditor {
		l.Process = processName(strconv.Itoa(e.Process))
	}
	if e.Value != nil {
		l.Value = strconv.AppendInt(nil, *e.Value, 10)
	}
	if !e.ValidUntil.IsZero() {
		l.ValidUntil = new(int64(e.ValidUntil.Sub(r.start)))
	}
	r.write(l)
}

// Nemesis adds a fault's event or a note. Its Time and Line are ignored.
func (r *Recorder) Nemesis(n Nemesis) {
	l := line{Process: nemesis, Type: Info.String(), F: n.F, Fault: n.Fault, On: n.On, Lasts: n.Lasts, LosesData: n.LosesData, Degraded: n.Degraded}
	if n.Value != "" {
		l.Value, _ = json.Marshal(n.Value) // a string always encodes
	}
	l.Touched, l.CutOff, l.Paused = processNames(n.Touched), processNames(n.CutOff), processNames(n.Paused)
	r.write(l)
}

// processNames keeps the difference between nil and empty.
func processNames(names []string) []processName {
	if names == nil {
		return nil
	}
	list := make([]processName, len(names))
	for i, name := range names {
		list[i] = processName(name)
	}
	return list
}

func (r *Recorder) write(l line) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil {
		l.Time = int64(time.Since(r.start))
		if r.err = r.enc.Encode(l); r.err == nil {
			r.err = r.flush()
		}
	}
}

// flush writes all of the pending line or none of it, so that a history that has met a full disk can still be read.
func (r *Recorder) flush() error {
	n, err := r.pending.WriteTo(r.file)
	if err != nil {
		return errors.Join(err, r.file.Truncate(r.size))
	}
	r.size += n
	return nil
}

// Close flushes the history to disk, and reports the first write that failed.
func (r *Recorder) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := errors.Join(r.err, r.file.Sync(), r.file.Close()); err != nil {
		return fmt.Errorf("writing the history: %w", err)
	}
	return nil
}
