package faults

import (
	"cmp"
	"context"
	"fmt"
	"net"
)

// listen opens the link's port, and serves it until the listener is closed.
func (l *Link) listen(ctx context.Context) error {
	listener, err := net.ListenTCP("tcp", l.addr())
	if err != nil {
		return fmt.Errorf("opening a link: %w", err)
	}
	l.listener = listener
	l.running.Go(func() {
		for {
			near, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			l.running.Go(func() { l.serve(ctx, near) })
		}
	})
	return nil
}

func (l *Link) addr() *net.TCPAddr {
	return &net.TCPAddr{IP: net.ParseIP(cmp.Or(l.config.Host, "127.0.0.1")), Port: l.port.Number}
}

// Addr is where callers connect.
func (l *Link) Addr() string { return l.addr().String() }

// Refuse resets the link's connections, and closes its port until reopen is called.
func (l *Link) Refuse() (reopen func() error) {
	lift := l.Add(Requests, &Rule{Reset: true})
	l.whileOpen(func() {
		l.refusals++
		_ = l.listener.Close()
	})
	Path{Link: l}.Reset()
	return func() (err error) {
		lift()
		l.whileOpen(func() {
			if l.refusals--; l.refusals == 0 {
				err = l.listen(l.ctx)
			}
		})
		return err
	}
}
