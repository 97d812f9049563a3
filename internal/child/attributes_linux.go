package child

import "syscall"

// attributes keeps a terminal's Ctrl-C from the child, and has the kernel kill it if the harness dies.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
