package redislock

import (
	"context"
	"sync"

	"github.com/redis/go-redis/v9"
)

// wakeUp wakes one of a process's waiters each time that a lock is released, so that a crowd does not stampede.
type wakeUp struct {
	client *redis.Client

	mu        sync.Mutex
	pubsub    *redis.PubSub
	bells     map[string]chan struct{}
	listening sync.WaitGroup
}

// bell subscribes to the key on first use. The subscription's start rings it too, since a release may have come before that.
func (w *wakeUp) bell(ctx context.Context, key string) <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.pubsub == nil {
		w.pubsub = w.client.Subscribe(ctx)
		events := w.pubsub.ChannelWithSubscriptions()
		w.listening.Go(func() { w.listen(events) })
	}
	if w.bells[key] == nil {
		w.bells[key] = make(chan struct{}, 1)
		_ = w.pubsub.Subscribe(ctx, key) // go-redis subscribes again when it has reconnected
	}
	return w.bells[key]
}

func (w *wakeUp) listen(events <-chan any) {
	for event := range events {
		var key string
		switch e := event.(type) {
		case *redis.Message:
			key = e.Channel
		case *redis.Subscription:
			key = e.Channel
		}
		w.mu.Lock()
		select {
		case w.bells[key] <- struct{}{}:
		default:
		}
		w.mu.Unlock()
	}
}

func (w *wakeUp) close() error {
	if w.pubsub == nil {
		return nil
	}
	defer w.listening.Wait()
	return w.pubsub.Close()
}
