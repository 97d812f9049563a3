package cluster

import "syscall"

// childAttributes keeps a terminal's Ctrl-C from the server, and has the kernel kill it if the harness dies.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
