package driver

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/chaoslock/chaoslock/harness/lock"
	"github.com/chaoslock/chaoslock/internal/child"
)

const (
	// overdue is how long past its wait_ms a request may go unanswered before the driver is said to hang.
	overdue = time.Second
	// exitGrace is how long a driver has to exit once its input closes.
	exitGrace = time.Second
)

// process is one running driver. It is a lock.Remote.
type process struct {
	child     *child.Process
	stdin     *os.File
	log       tail
	lastReply func() time.Time
	// listened closes when its output has ended, and all that it said has been dealt with.
	listened chan struct{}

	mu      sync.Mutex
	lastID  int64
	pending map[int64]*call
	onLoss  map[int]func(key string)
	// stopping says that the harness is ending it. failure is what it did wrong before that.
	stopping bool
	failure  error
}

// call is a request in flight.
type call struct {
	line  []byte
	due   time.Time
	reply chan reply
}

func start(command []string) (*process, error) {
	var ours, theirs [3]*os.File
	for i := range ours {
		r, w, err := os.Pipe()
		if err != nil {
			closeAll(ours[:i]...)
			return nil, err
		}
		if ours[i], theirs[i] = r, w; i == 0 {
			ours[i], theirs[i] = w, r
		}
		defer theirs[i].Close()
	}
	cmd := exec.Command(command[0], command[1:]...) //nolint:noctx,gosec // it outlives the call, and it is the user's own command
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs[0], theirs[1], theirs[2]
	// Python would otherwise keep a reply in its buffer, unless the driver remembers to flush.
	mark := "CHAOSLOCK_DRIVER=" + rand.Text()
	cmd.Env = append(os.Environ(), "PYTHONUNBUFFERED=1", mark)
	started, err := child.Start(cmd)
	var unguarded <-chan struct{}
	if err == nil {
		if unguarded, err = started.Guard(); err != nil {
			_ = started.Kill(context.Background())
		}
	}
	if err != nil {
		closeAll(ours[:]...)
		return nil, fmt.Errorf("%w to start: %w", lock.ErrBroken, err)
	}
	p := &process{
		child: started, stdin: ours[0], lastReply: func() (never time.Time) { return },
		listened: make(chan struct{}), pending: map[int64]*call{}, onLoss: map[int]func(string){},
	}
	go func() {
		defer close(p.listened)
		p.listen(ours[1], ours[2], mark)
		<-unguarded
	}()
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}

func (p *process) listen(stdout, stderr *os.File, mark string) {
	defer closeAll(stdout, stderr)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	helpers.Go(func() {
		if _, err := stderr.WriteTo(&p.log); errors.Is(err, os.ErrDeadlineExceeded) {
			killStrays(mark)
		}
	})
	helpers.Go(func() {
		// Something that has left its process group may still hold the pipes.
		<-p.child.Exited
		_, _ = stdout.SetReadDeadline(time.Now().Add(exitGrace)), stderr.SetReadDeadline(time.Now().Add(exitGrace))
	})
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		if line := bytes.Trim(lines.Bytes(), " \t\r\ufeff"); !bytes.HasPrefix(line, []byte("{")) {
			_, _ = fmt.Fprintf(&p.log, "%s\n", lines.Bytes())
		} else if err := p.receive(line); err != nil {
			p.fail(fmt.Sprintf("it printed %s, which %v", quote(line), err))
			return
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		p.fail(fmt.Sprintf("it printed a line of more than %d MiB", maxLine>>20))
		return
	}
	select {
	case <-p.child.Exited:
		p.fail("it ended, with " + p.child.Status)
	case <-time.After(exitGrace):
		p.fail("it closed its stdout")
	}
}

func (p *process) receive(line []byte) error {
	var r reply
	if err := json.Unmarshal(line, &r); err != nil {
		return fmt.Errorf("is not a reply: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	if r.Type = strings.ToLower(r.Type); r.Type == typeLost && r.Key == "" {
		return errors.New(`has no "key"`)
	}
	p.mu.Lock()
	if r.Type == typeLost {
		report := p.onLoss[*cmp.Or(r.Thread, new(0))]
		if p.mu.Unlock(); report != nil {
			report(r.Key)
		}
		return nil
	}
	defer p.mu.Unlock()
	switch {
	case r.Type != typeOK && r.Type != typeFail && r.Type != typeInfo:
		return errors.New(`has no "type" of ok, fail, info or lost`)
	case r.ID == nil:
		return errors.New(`has no "id"`)
	case p.pending[*r.ID] == nil:
		return errors.New("has the id of no request in flight")
	case r.Token < 0:
		return errors.New("has a negative token")
	}
	p.pending[*r.ID].reply <- r
	delete(p.pending, *r.ID)
	return nil
}

// fail notes what the driver did wrong, unless the harness was ending it, and kills it.
func (p *process) fail(what string) {
	p.mu.Lock()
	if !p.stopping {
		p.stopping, p.failure = true, fmt.Errorf("%w: %s", lock.ErrBroken, what)
		if c := p.oldest(); c != nil {
			p.failure = fmt.Errorf("%w\nthe request was %s", p.failure, quote(c.line))
		}
	}
	p.mu.Unlock()
	_ = p.child.Kill(context.Background()) // it fails only if the context ends
}

// oldest returns the call that is due first, or nil. The caller holds p.mu.
func (p *process) oldest() (first *call) {
	for _, c := range p.pending {
		if first == nil || c.due.Before(first.due) {
			first = c
		}
	}
	return first
}

// verdict returns what it did wrong, if anything, with the end of its log. Call it once it is no longer listened to.
func (p *process) verdict() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.failure == nil {
		return nil
	}
	return fmt.Errorf("%w\n%s", p.failure, p.log.ending())
}

// ask returns when the driver answers or ends. If withdrawn closes first, it sends a cancel.
func (p *process) ask(r request, wait time.Duration, withdrawn <-chan struct{}) (reply, error) {
	p.mu.Lock()
	p.lastID++
	r.ID = p.lastID
	c := &call{due: time.Now().Add(wait + overdue), reply: make(chan reply, 1)}
	c.line, p.pending[r.ID] = p.send(r), c
	p.mu.Unlock()
	for {
		select {
		case answer := <-c.reply:
			return answer, nil
		case <-withdrawn:
			withdrawn = nil
			p.send(request{ID: r.ID, Op: opCancel})
		case <-p.listened:
			if err := p.verdict(); errors.Is(err, lock.ErrBroken) {
				return reply{}, err
			}
			return reply{}, errors.New("the driver was stopped")
		}
	}
}

func (p *process) send(r request) []byte {
	line, _ := json.Marshal(r) // it is made of strings and numbers
	// A driver that has gone is noticed by its output. One that answers without reading must not block us.
	_ = p.stdin.SetWriteDeadline(time.Now().Add(overdue))
	_, _ = p.stdin.Write(append(line, '\n'))
	return line
}

func (p *process) Attach(lastReply func() time.Time) { p.lastReply = lastReply }
func (p *process) Log() []byte                       { return p.log.bytes() }

func (p *process) Freeze(ctx context.Context, frozen bool) error {
	if !frozen && !p.child.Running() {
		return nil
	}
	return p.child.Freeze(ctx, frozen)
}

// stop notes that what follows is the harness's doing, and whether the driver had been hanging.
func (p *process) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.oldest(); !p.stopping && c != nil && time.Now().After(c.due) {
		p.failure = fmt.Errorf("%w: it never answered %s", lock.ErrHung, quote(c.line))
	}
	p.stopping = true
}

func (p *process) Kill(ctx context.Context) error {
	p.stop()
	return p.child.Kill(ctx)
}

// Close ends the driver's input, and kills it if it does not exit.
func (p *process) Close() error {
	if !p.child.Running() {
		<-p.listened // it may have died by itself just now
	}
	p.stop()
	_ = p.stdin.Close()
	select {
	case <-p.child.Exited:
	case <-time.After(exitGrace):
		_ = p.child.Kill(context.Background())
	}
	<-p.listened
	return p.verdict()
}
