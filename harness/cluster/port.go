package cluster

import (
	"fmt"
	"syscall"
)

// port is a TCP port kept for one server, so that no other run can be given it before the server starts or while it is dead.
// The keeper is a socket that is bound but never listens, which a server that sets SO_REUSEADDR may bind beside.
type port struct{ number, fd int }

func reservePort() (*port, error) {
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
	return &port{addr.(*syscall.SockaddrInet4).Port, fd}, nil
}

func (p *port) release() { _ = syscall.Close(p.fd) }
