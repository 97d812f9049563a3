package workload

import (
	"context"
	"fmt"

	"github.com/chaoslock/chaoslock/faults"
)

// Kill stops the client as a crash would: it records nothing more, and its lock gets no chance to tidy up.
func (c *Client) Kill(context.Context) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dead || c.done {
		return "", fmt.Errorf("%w: client %d had already ended", faults.ErrNoEffect, c.id)
	}
	c.lastWord()
	c.dead = true
	c.sever()
	c.cancel()
	return fmt.Sprintf("client %d has stopped, and its connections are closed", c.id), nil
}

// Pause holds the client's steps, and its links, which is all that its lock's background work can be seen by.
func (c *Client) Pause(context.Context) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dead || c.done || c.frozen != nil {
		return "", fmt.Errorf("%w: client %d had already ended or paused", faults.ErrNoEffect, c.id)
	}
	c.frozen = make(chan struct{})
	for _, l := range c.Links {
		c.thaw = append(c.thaw, l.Add(faults.Both, &faults.Rule{Hold: true}))
	}
	return fmt.Sprintf("client %d takes no step, and its links are held", c.id), nil
}

// Resume ends a pause.
func (c *Client) Resume(context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, lift := range c.thaw {
		lift()
	}
	close(c.frozen)
	c.frozen, c.thaw = nil, nil
	return nil
}

// Condition says what faults have done to the client itself.
func (c *Client) Condition() (dead, paused bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.dead, c.frozen != nil
}

// Holding reports whether the client is alive, and believes that it holds the lock.
func (c *Client) Holding() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.holding.Load() && !c.dead && !c.done
}

// Step is the step that the client is in, or "".
func (c *Client) Step() string {
	step, _ := c.step.Load().(string)
	return step
}

// awake waits out a pause, and returns with c.mu held.
func (c *Client) awake() {
	for c.mu.Lock(); c.frozen != nil && !c.dead; c.mu.Lock() {
		frozen := c.frozen
		c.mu.Unlock()
		select {
		case <-frozen:
		case <-c.ended:
			c.mu.Lock()
			return
		}
	}
}

func (c *Client) sever() {
	for _, l := range c.Links {
		l.Sever()
	}
}
