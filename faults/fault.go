// Package faults breaks links, servers and clients at exact moments, and proves that it did.
//
// A Link is useful alone, as a proxy that can be steered. A Nemesis applies a list of faults to a System
// as their triggers fire, and writes what it does into the history.
package faults

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Fault is one entry in a scenario's list of faults.
type Fault struct {
	// Name lets triggers refer to this fault.
	Name string `yaml:"name,omitempty"`
	// When is nil for a fault that is there from the start.
	When *Trigger `yaml:"when,omitempty"`
	Do   string   `yaml:"do"`
	On   string   `yaml:"on"`
	// By is the length of a delay.
	By        time.Duration `yaml:"by,omitempty"`
	Direction Direction     `yaml:"direction,omitempty"`
	// For or Until heals the fault. With neither, it lasts to the end.
	For   time.Duration `yaml:"for,omitempty"`
	Until *Trigger      `yaml:"until,omitempty"`
}

// Heals reports whether the fault is meant to end before the run does.
func (f Fault) Heals() bool { return f.For > 0 || f.Until != nil }

func (f Fault) String() string { return f.Do + " on " + f.On }

// Ability is a set of things that can be done to a target.
type Ability uint8

// The abilities.
const (
	HasLinks Ability = 1 << iota
	Killable
	Restartable
	Promotable
)

// Kind is one value of a fault's Do.
type Kind struct {
	// Needs is what the target must allow. HealNeeds is what healing takes, and 0 if the fault cannot heal.
	Needs, HealNeeds Ability
	// TakesBy and TakesDirection say which fields it reads.
	TakesBy, TakesDirection bool

	apply func(context.Context, Fault, Target) (applied, error)
}

var kinds = map[string]Kind{
	"delay":     {Needs: HasLinks, HealNeeds: HasLinks, TakesBy: true, TakesDirection: true, apply: delay},
	"partition": {Needs: HasLinks, HealNeeds: HasLinks, TakesDirection: true, apply: partition},
	"reset":     {Needs: HasLinks, apply: reset},
	"kill":      {Needs: Killable, HealNeeds: Restartable, apply: kill},
	"restart":   {Needs: Restartable, apply: restart},
	"promote":   {Needs: Promotable, apply: promote},
}

// KindNames lists what a fault can do.
func KindNames() []string { return slices.Sorted(maps.Keys(kinds)) }

// Kind returns the kind that f names, if there is one.
func (f Fault) Kind() (Kind, bool) {
	k, ok := kinds[f.Do]
	return k, ok
}

// applied is a fault in force.
type applied struct {
	// proof says what the fault has done so far, or returns an error that says why it has done nothing.
	proof func() (string, error)
	heal  func(context.Context) error
}

func proven(text string) func() (string, error) {
	return func() (string, error) { return text, nil }
}

// ErrNoEffect is wrapped by a Node that is already in the state asked for, or cannot get there from its own.
var ErrNoEffect = errors.New("had no effect")

func noEffect(why string) error { return fmt.Errorf("%w: %s", ErrNoEffect, why) }

// Node is a server or a client. Its methods return once they have seen their effect, and say what they saw.
type Node interface {
	Kill(ctx context.Context) (proof string, err error)
}

// Server is the Node behind a Restartable target.
type Server interface {
	Node
	Restart(ctx context.Context) (proof string, err error)
}

// Replica is the Node behind a Promotable target.
type Replica interface {
	Node
	Promote(ctx context.Context) (proof string, err error)
}

// Target is what a fault's On means at the moment that it fires.
type Target struct {
	Links []*Link
	// Server is the address of the target, if it is a server. A fault on its links stays with it after a failover.
	Server string
	Node   Node
	// Clients names those that a fault here touches. Nil means every client.
	Clients []string
}

// System is what a Nemesis acts on.
type System interface {
	Target(name string) Target
	// Touched names the clients that a fault is now acting on, or on whose links or server. Nil means every client.
	Touched() []string
	// Degraded reports whether the servers now lack a quorum.
	Degraded() bool
}
