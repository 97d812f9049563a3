package faults

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/chaoslock/chaoslock/checkers/history"
)

// ErrNoEffect is wrapped by a Node that is already in the state asked for, or cannot get there from its own.
var ErrNoEffect = errors.New("had no effect")

func noEffect(why string) error { return fmt.Errorf("%w: %s", ErrNoEffect, why) }

// Node is a server or a client. Its methods return once they have seen their effect, and say what they saw.
type Node interface {
	Kill(ctx context.Context) (proof string, err error)
	Pause(ctx context.Context) (proof string, err error)
	Resume(ctx context.Context) error
}

// Server is the Node behind a server's name or role. It is asked only for what the target's abilities allow.
type Server interface {
	Node
	Restart(ctx context.Context, loseData bool) (proof string, err error)
	Promote(ctx context.Context) (proof string, err error)
	// Refuse has it answer writes with that error, or, given "", stop.
	Refuse(ctx context.Context, with string) (proof string, err error)
	JumpClock(ctx context.Context, by time.Duration) (proof string, err error)
	Evict(ctx context.Context) (proof string, err error)
}

// Target is what a fault is on, at the moment that it fires.
type Target struct {
	Paths   []Path
	Nodes   []Node
	Message *Message
	// Clients names those that a fault here touches. Nil means every client.
	Clients []string
}

// System is what a Nemesis acts on.
type System interface {
	// Target resolves the fault's names and roles. A role that nobody has gives ErrNoEffect.
	Target(ctx context.Context, f Fault) (Target, error)
	// State says whom the faults in force are acting on.
	State() history.State
}

// onEach acts on all of the target's nodes at once, and joins their proofs.
func onEach(t Target, act func(Node) (string, error)) (applied, error) {
	proofs := make([]string, len(t.Nodes))
	var group errgroup.Group
	for i, n := range t.Nodes {
		group.Go(func() (err error) {
			proofs[i], err = act(n)
			return err
		})
	}
	err := group.Wait()
	return applied{proof: proven(strings.Join(proofs, "; "))}, err
}

// healing gives a its way to end, which is done to each node.
func (a applied) healing(t Target, undo func(context.Context, Node) error) applied {
	a.heal = func(ctx context.Context) error {
		_, err := onEach(t, func(n Node) (string, error) { return "", undo(ctx, n) })
		return err
	}
	return a
}
