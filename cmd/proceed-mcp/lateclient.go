package main

import (
	"context"
	"sync"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/link"
)

// lateClient lets gate and hosted start before the state folder exists: calls that need no approval
// run, and the others are refused until a person has run serve.
type lateClient struct {
	open func() (*link.Client, error)

	mu     sync.Mutex
	client *link.Client
}

// lateClient fails only for what running serve would not put right.
func (f ownerFlag) lateClient(dir stateDir) (*lateClient, error) {
	late := &lateClient{open: func() (*link.Client, error) { return f.client(dir) }}
	_, err := late.get()
	if fault.Is(err, fault.BrokerUnavailable) || fault.Is(err, fault.AuthRequired) && f.Owner == "" {
		err = nil
	}
	return late, err
}

func (l *lateClient) get() (client *link.Client, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.client == nil {
		l.client, err = l.open()
	}
	return l.client, err
}

func (l *lateClient) Ask(ctx context.Context, prompt link.Prompt) (approval.View, error) {
	client, err := l.get()
	if err != nil {
		return approval.View{}, err
	}
	return client.Ask(ctx, prompt)
}

func (l *lateClient) Start(ctx context.Context, key string) (first bool, err error) {
	client, err := l.get()
	if err != nil {
		return false, err
	}
	return client.Start(ctx, key)
}

func (l *lateClient) Knows(ctx context.Context, key string) bool {
	client, err := l.get()
	return err == nil && client.Knows(ctx, key)
}

func (l *lateClient) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.client != nil {
		l.client.Close()
	}
}
