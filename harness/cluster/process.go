package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	psnet "github.com/shirou/gopsutil/v4/net"
	psprocess "github.com/shirou/gopsutil/v4/process"
)

// processRuntime runs the servers that are installed on this host.
type processRuntime struct{ home *home }

func (processRuntime) check(_ context.Context, p *program, _ bool) error { return p.installed() }
func (processRuntime) host(context.Context) (string, string, error)      { return loopback, loopback, nil }
func (processRuntime) cost() time.Duration                               { return 20 * time.Millisecond }
func (processRuntime) close(context.Context) error                       { return nil }

func (r processRuntime) create(_ context.Context, n *node) (instance, error) {
	home, err := r.home.path()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(home, n.name+"-")
	if err != nil {
		return nil, err
	}
	cmd := n.server.command(n, place{dir: dir, host: loopback})
	for name, content := range cmd.files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return nil, err
		}
	}
	log, err := os.OpenFile(filepath.Join(dir, "log"), os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return &process{dir: dir, args: cmd.args, log: log}, nil
}

type process struct {
	dir  string
	args []string
	log  *os.File

	mu     sync.Mutex
	pid    int
	exited chan struct{}
}

func (p *process) start(context.Context) error {
	out, err := os.OpenFile(p.log.Name(), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer out.Close()
	// The server inherits this lock, so while it is held the pid file names the server and no later owner of that pid.
	pidFile, err := os.CreateTemp(p.dir, "*.pid")
	if err != nil {
		return err
	}
	defer pidFile.Close()
	if err := syscall.Flock(int(pidFile.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	cmd := exec.Command(p.args[0], p.args[1:]...) //nolint:noctx,gosec // it outlives the call, and the arguments are ours
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles, cmd.SysProcAttr = p.dir, out, out, []*os.File{pidFile}, childAttributes()

	started, exited := make(chan error), make(chan struct{})
	go func() {
		defer close(exited)
		// Linux signals the child when the thread that started it ends, so keep the thread until then.
		goruntime.LockOSThread()
		defer goruntime.UnlockOSThread()
		err := cmd.Start()
		if started <- err; err == nil {
			_ = cmd.Wait()
		}
	}()
	if err := <-started; err != nil {
		return err
	}
	p.mu.Lock()
	p.pid, p.exited = cmd.Process.Pid, exited
	p.mu.Unlock()
	_, err = pidFile.WriteString(strconv.Itoa(p.pid))
	return err
}

func (p *process) running(context.Context) bool {
	select {
	case <-p.exited:
		return false
	default:
		return p.exited != nil
	}
}

func (p *process) kill(ctx context.Context) error {
	if !p.running(ctx) {
		return errors.New("it had already exited")
	}
	if err := syscall.Kill(-p.pid, syscall.SIGKILL); err != nil {
		return err
	}
	select {
	case <-p.exited:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// freeze waits to see the process stopped, since a signal is only a request.
func (p *process) freeze(ctx context.Context, frozen bool) error {
	if !frozen {
		return syscall.Kill(-p.pid, syscall.SIGCONT)
	}
	if err := syscall.Kill(-p.pid, syscall.SIGSTOP); err != nil {
		return err
	}
	return await(ctx, adminTimeout, func(ctx context.Context) error {
		status, err := (&psprocess.Process{Pid: int32(p.pid)}).StatusWithContext(ctx)
		if err == nil && !slices.Contains(status, psprocess.Stop) {
			return fmt.Errorf("its state is %v", status)
		}
		return err
	})
}

func (p *process) owns(ctx context.Context, source *net.TCPAddr) bool {
	p.mu.Lock() // a link may ask while the server is starting
	pid := p.pid
	p.mu.Unlock()
	sockets, _ := psnet.ConnectionsPidWithoutUidsWithContext(ctx, "tcp4", int32(pid)) // a dead process has none
	return pid != 0 && slices.ContainsFunc(sockets, func(s psnet.ConnectionStat) bool { return int(s.Laddr.Port) == source.Port })
}

func (p *process) logs(context.Context) ([]byte, error) { return io.ReadAll(p.log) }

func (p *process) remove(ctx context.Context) error {
	if err := p.kill(ctx); err != nil && p.running(ctx) {
		return fmt.Errorf("ending process %d: %w", p.pid, err)
	}
	return errors.Join(p.log.Close(), os.RemoveAll(p.dir))
}

// killOrphans ends the servers that outlived the pool of a dead home.
func killOrphans(home string) []string {
	var killed []string
	pidFiles, _ := fs.Glob(os.DirFS(home), "*/*.pid") // the pattern is well formed
	for _, name := range pidFiles {
		path := filepath.Join(home, name)
		lock, err := claim(path)
		if err == nil {
			_ = lock.Close()
		}
		text, _ := os.ReadFile(path)
		if pid, _ := strconv.Atoi(string(text)); errors.Is(err, errClaimed) && pid > 1 && syscall.Kill(-pid, syscall.SIGKILL) == nil {
			killed = append(killed, fmt.Sprintf("process %d", pid))
		}
	}
	return killed
}
