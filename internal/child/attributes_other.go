//go:build !linux

package child

import "syscall"

// attributes keeps a terminal's Ctrl-C from the child. If the harness dies, a driver sees its input close, and the next sweep ends a server.
func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
