//go:build !linux

package cluster

import "syscall"

// childAttributes keeps a terminal's Ctrl-C from the server. If the harness dies, the next sweep ends it.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
