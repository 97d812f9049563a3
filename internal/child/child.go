// Package child runs a program in a process group of its own, which can be frozen or killed as one.
package child

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

const signalTimeout = 15 * time.Second

// Process is a started program, with all that it starts in turn.
type Process struct {
	PID int
	// Exited closes when the program has ended. Status then says how.
	Exited <-chan struct{}
	Status string
}

// Start starts cmd, whose streams must be files.
func Start(cmd *exec.Cmd) (*Process, error) {
	cmd.SysProcAttr = attributes()
	started, exited := make(chan error), make(chan struct{})
	p := &Process{Exited: exited}
	go func() {
		defer close(exited)
		// Linux signals the child when the thread that started it ends, so keep the thread until then.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		if err == nil {
			p.PID = cmd.Process.Pid
		}
		if started <- err; err == nil {
			_ = cmd.Wait()
			p.Status = cmd.ProcessState.String()
			_ = syscall.Kill(-p.PID, syscall.SIGKILL) // what a wrapper leaves behind
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// Running may be called on nil.
func (p *Process) Running() bool {
	if p == nil {
		return false
	}
	select {
	case <-p.Exited:
		return false
	default:
		return true
	}
}

// Kill returns once the program is gone.
func (p *Process) Kill(ctx context.Context) error {
	if !p.Running() {
		return nil
	}
	_ = syscall.Kill(-p.PID, syscall.SIGKILL) // it may just have ended
	select {
	case <-p.Exited:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("ending process %d: %w", p.PID, context.Cause(ctx))
	}
}

// Freeze stops the program, or lets it go on. It waits to see it stopped, since a signal is only a request.
func (p *Process) Freeze(ctx context.Context, frozen bool) error {
	if !frozen {
		return syscall.Kill(-p.PID, syscall.SIGCONT)
	}
	if err := syscall.Kill(-p.PID, syscall.SIGSTOP); err != nil {
		return err
	}
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		status, err := (&process.Process{Pid: int32(p.PID)}).StatusWithContext(ctx)
		if err != nil || slices.Contains(status, process.Stop) {
			return err
		} else if ctx.Err() != nil || time.Since(start) > signalTimeout {
			return fmt.Errorf("process %d has not stopped; its state is %v", p.PID, status)
		}
	}
}
