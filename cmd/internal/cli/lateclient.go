package cli

import (
	"cmp"
	"context"
	"os"
	"sync"

	"proceed-mcp/cmd/internal/brokerlink"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/checkin"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/mcp/permit"
)

// lateClient lets gate and hosted start before the state folder exists: calls that need no approval
// run, and the others are refused until a person has run serve.
type lateClient struct {
	ownerFlag
	dir stateDir

	mu     sync.Mutex
	client *link.Client
}

// lateClient fails only for what running serve would not put right.
func (f ownerFlag) lateClient(dir stateDir) (*lateClient, error) {
	late := &lateClient{ownerFlag: f, dir: dir}
	_, err := late.get()
	if fault.Is(err, fault.BrokerUnavailable) ||
		fault.Is(err, fault.AuthRequired) && f.Owner == "" && !brokerlink.OnNetwork() {
		err = nil
	}
	return late, err
}

func (l *lateClient) get() (client *link.Client, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.client == nil {
		l.client, err = l.ownerFlag.client(l.dir)
	}
	return l.client, err
}

// caller is this process as the rules see it.
func (l *lateClient) caller(origin approval.Origin) *permit.Caller {
	folder, _ := os.Getwd() // without one there is no project
	return permit.NewCaller(origin, folder, string(l.dir), checkin.New(string(l.dir), l.get).Rules, l.owner, warn)
}

func (l *lateClient) owner() string {
	client, err := l.get()
	if err != nil {
		return cmp.Or(l.Owner, "default")
	}
	return client.Owner()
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
