package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"proceed-mcp/cmd/internal/brokerlink"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/listener"
	"proceed-mcp/wire/mcp/gate"
	"proceed-mcp/wire/mcp/servers"
)

// listen serves each server at /mcp/{label}, until it is interrupted.
func (c *gateCmd) listen(ctx context.Context, dir stateDir) error {
	if c.Listen == "" || c.Servers == "" {
		return fault.New(fault.InvalidArgument, "a gate at an address needs both --listen and --servers")
	}
	targets, err := c.targets()
	if err != nil {
		return err
	}
	// Unlike a gate on stdio, this one can admit nobody without its owner.
	client, err := c.client(dir)
	if err != nil {
		return err
	}
	broker := &lateClient{dir: dir, client: client}
	defer broker.Close()
	port, err := c.open(home.Network{})
	if err != nil {
		return err
	}
	defer useLogins(dir, c.Servers, targets...).standingIn().Close()
	surviveClosedOutput()
	openers := map[string]gate.Opener{}
	for _, target := range targets {
		openers[target.Label] = func() (gate.Gate, error) { return c.openGate(target, broker) }
	}
	ctx, stop := context.WithCancel(ctx)
	handler := gate.NewHandler(ctx, openers, newOwnTokens(dir, client).accept)
	server := listener.Server(handler)
	for _, label := range slices.Sorted(maps.Keys(openers)) {
		fmt.Printf("proceed-mcp: gate ready on %s/mcp/%s\n", port.URL, url.PathEscape(label))
	}
	context.AfterFunc(ctx, func() {
		handler.Wait()
		_ = server.Close() // only its listener is left to fail
	})
	err = server.Serve(port)
	stop()
	handler.Wait()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// targets are all the servers of the file, or the one that --label picks.
func (c *gateCmd) targets() (targets []*servers.Target, _ error) {
	file, err := c.serversFile()
	if err != nil {
		return nil, err
	}
	if c.Label != "" {
		only, err := c.target()
		return []*servers.Target{only}, err
	}
	for i := range file.Servers {
		target, err := file.Resolve(&file.Servers[i])
		if err != nil {
			return nil, err
		}
		targets = append(targets, target)
	}
	return targets, nil
}

// ownTokens knows the tokens of the gate's owner. It looks them up for each request, so a rotation counts at once.
type ownTokens struct {
	owner string
	fetch func() ([]string, error)
	// lookups keeps any number of strangers to one lookup at a time.
	lookups singleflight.Group
	// last stands in while the broker is down.
	last atomic.Pointer[[]string]
}

func newOwnTokens(dir stateDir, client *link.Client) *ownTokens {
	tokens := &ownTokens{owner: client.Owner(), fetch: func() ([]string, error) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		return client.TokenDigests(ctx)
	}}
	if state, err := home.Open(string(dir)); err == nil && !state.Exported() && !brokerlink.OnNetwork() {
		tokens.fetch = func() ([]string, error) {
			owner, err := state.Owner(tokens.owner)
			return owner.TokenDigests, err
		}
	}
	tokens.last.Store(new([]string))
	tokens.lookUp()
	return tokens
}

func (t *ownTokens) accept(token link.Token) bool {
	if token.Owner() != t.owner {
		return false
	}
	_, _, _ = t.lookups.Do("", func() (any, error) {
		t.lookUp()
		return nil, nil
	})
	return token.Among(*t.last.Load())
}

func (t *ownTokens) lookUp() {
	// An owner that was removed has no tokens.
	if digests, err := t.fetch(); err == nil || fault.Is(err, fault.AuthRequired) {
		t.last.Store(&digests)
	}
}
