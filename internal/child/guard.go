package child

import (
	"fmt"
	"os/exec"
	"syscall"
)

// Guard has the whole group killed if the harness dies, even by SIGKILL. The kernel would end only its first process.
// The channel closes when the program and its guard have both ended.
func (p *Process) Guard() (<-chan struct{}, error) {
	// The guard waits for its input to end, in a group of its own, so that neither Ctrl-C nor Freeze reaches it.
	guard := exec.Command("/bin/sh", "-c", fmt.Sprintf("read _ || kill -s KILL -- -%d", p.PID)) //nolint:noctx,gosec // it outlives the call
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		return nil, err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		<-p.Exited
		_, _ = input.Write([]byte("\n"))
		_ = guard.Wait()
	}()
	return ended, nil
}
