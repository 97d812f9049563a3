// Package port keeps a TCP port for its owner while nothing listens on it.
package port

import (
	"fmt"
	"syscall"
)

// Port is kept for one listener, so that nobody else can be given it before that starts or while it is closed.
// The keeper is a socket that is bound but never listens, which a server that sets SO_REUSEADDR may bind beside.
type Port struct{ Number, fd int }

// Reserve picks a free port.
func Reserve() (*Port, error) {
	syscall.ForkLock.RLock() // no child may inherit the socket
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fd)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, fmt.Errorf("reserving a port: %w", err)
	}
	var addr syscall.Sockaddr
	if err = syscall.Bind(fd, &syscall.SockaddrInet4{}); err == nil {
		if err = syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1); err == nil {
			addr, err = syscall.Getsockname(fd)
		}
	}
	if err != nil {
		_ = syscall.Close(fd)
		return nil, fmt.Errorf("reserving a port: %w", err)
	}
	return &Port{addr.(*syscall.SockaddrInet4).Port, fd}, nil
}

// Release gives the port up. Call it once.
func (p *Port) Release() { _ = syscall.Close(p.fd) }
