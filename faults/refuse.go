package faults

import (
	"context"
	"errors"
	"slices"
)

// refuse closes the clients' ports to a server, as its death would, and leaves the server itself alone.
func refuse(_ context.Context, _ Fault, t Target) (applied, error) {
	var closed []*Link
	var reopens []func() error
	for _, p := range t.Paths {
		// Servers share their links to each other, so one caller cannot be refused there.
		if p.Caller == "" && !slices.Contains(closed, p.Link) {
			closed, reopens = append(closed, p.Link), append(reopens, p.Link.Refuse())
		}
	}
	if len(closed) == 0 {
		return applied{}, noEffect("no client's link lies there")
	}
	return applied{proof: proven("the links' ports were closed"), heal: func(context.Context) (err error) {
		for _, reopen := range reopens {
			err = errors.Join(err, reopen())
		}
		return err
	}}, nil
}
