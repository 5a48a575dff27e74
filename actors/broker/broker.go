// Package broker is the running broker: a supervised tree of actors around one journal.
// It knows channels only by package channel's messages.
// docs/architecture.md shows the tree and a request's way through it.
package broker

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/api"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/workspace"
)

// stopTimeout keeps a stuck disk from holding the process past its promised 2 s.
const stopTimeout = 1500 * time.Millisecond

// Options is what a broker runs on. It takes over the ledger and the listeners, and closes them.
type Options struct {
	Home      *home.Home
	Ledger    *ledger.Ledger
	Recovered ledger.Recovered
	// Intact fails once the ledger's file is no longer the state folder's journal.
	Intact   func() error
	Listener net.Listener
	// Network, when set, is the second listener, for callers with a token.
	Network  net.Listener
	Channels []channel.Spec
	// OnConnected, when set, is called once the first chat has accepted its token.
	OnConnected func()
	Clock       runtime.Clock
	Log         *slog.Logger
	Limits      Limits
	Version     string

	outcomes *api.Outcomes
}

// Broker is a started broker.
type Broker struct {
	root    runtime.PID
	journal runtime.Address
	servers []*http.Server
	failure chan error
	closed  chan error
	// stopping is closed once the tree takes no more connections.
	stopping chan struct{}
}

// Start restores what was pending and begins to serve.
func Start(options Options) (*Broker, error) {
	rules, rulesErr := openRules(options.Home.Dir)
	owners, ownersErr := newOwners(options.Home, options.Log)
	if err := cmp.Or(rulesErr, ownersErr); err != nil {
		if options.Network != nil {
			err = errors.Join(err, options.Network.Close())
		}
		return nil, errors.Join(err, options.Listener.Close(), options.Ledger.Close())
	}
	quota := newQuota(options.Limits)
	for _, reserved := range options.Recovered.Reserved {
		quota.handles.restore(reserved)
	}
	for _, request := range options.Recovered.Live {
		if request.Pending() {
			quota.pending.restore(request.Owner, request.Size())
		}
	}
	b := &Broker{failure: make(chan error, 1), closed: make(chan error, 1), stopping: make(chan struct{})}
	options.outcomes = &api.Outcomes{}
	ready := make(chan treeAddresses, 1)
	root := &supervisor{
		options: options, owners: owners, quota: quota, rules: rules, fail: b.end, closed: b.closed, ready: ready,
	}
	b.root = runtime.SpawnRoot(root, b.stopping, b.end)
	tree := <-ready
	b.journal = tree.journal

	admit := &admission{
		root: b.root, router: tree.router, owners: owners, quota: quota, rules: rules,
		tokens: tokensOf(options.Channels), stateDir: options.Home.Dir, stopping: b.stopping,
	}
	acceptor := &link.Acceptor[peer]{
		Lookup: owners.lookup, LookupHint: owners.lookupHint, LookupToken: owners.lookupToken,
		Serve: admit.serve, Report: admit.report,
	}
	b.serve(acceptor.Server(slog.NewLogLogger(options.Log.Handler(), slog.LevelWarn)), options.Listener)
	if options.Network != nil {
		b.serve(admit.networkServer(acceptor, options.outcomes, options.Version), options.Network)
	}
	return b, nil
}

func (b *Broker) serve(server *http.Server, listener net.Listener) {
	b.servers = append(b.servers, server)
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			b.end(err)
		}
	}()
}

// openRules refuses an error in the file, since a broker that starts has no good rules to keep.
func openRules(stateDir string) (*workspace.RulesReader, error) {
	rules := workspace.NewRulesReader(stateDir)
	if _, err := rules.Current(); err != nil {
		return nil, fault.New(fault.InvalidArgument, "%v; correct it, and check it with proceed-mcp rules check", err)
	}
	return rules, nil
}

// end keeps the first reason that the broker cannot go on.
func (b *Broker) end(err error) {
	select {
	case b.failure <- err:
	default:
	}
}

// Run serves until ctx ends or storage fails, and then stops the broker.
func (b *Broker) Run(ctx context.Context) (err error) {
	flushed := make(signal, 1)
	select {
	case <-ctx.Done():
		// A stop overtakes mail, so what the journal has been sent is written first.
		b.journal.Tell(afterWrites(flushed, nil))
	case err = <-b.failure:
		flushed.Tell(nil)
	}
	close(b.stopping)
	for _, server := range b.servers {
		_ = server.Close() // only its listener is left to fail
	}
	timeout, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	select {
	case <-flushed:
	case late := <-b.failure:
		err = cmp.Or(err, late)
	case <-timeout.Done():
	}
	b.root.Stop()
	select {
	case closeErr := <-b.closed:
		err = cmp.Or(err, closeErr)
	case <-timeout.Done():
		if err == nil {
			err = fault.New(fault.StorageFailure,
				"the journal's last write did not finish; nothing that was reported is lost, but check the disk")
		}
	}
	return err
}

// signal is an address for code outside the tree that waits for one message.
type signal chan struct{}

func (s signal) Tell(any) { s <- struct{}{} }
