package cli

import (
	"context"
	"net"

	"proceed-mcp/actors/broker"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/link"
)

// claim takes the lock, the port and the journal. A vacant folder becomes new state on newPort,
// or on a free port for 0.
func claim(dir string, newPort int) (options broker.Options, lock *home.Lock, err error) {
	options = broker.Options{Clock: runtime.SystemClock{}, Limits: broker.DefaultLimits(), Version: fullVersion()}
	defer func() {
		if err != nil && options.Ledger != nil {
			_ = options.Ledger.Close()
		}
		if err != nil && options.Listener != nil {
			_ = options.Listener.Close()
		}
		if err != nil && lock != nil {
			lock.Release()
		}
	}()
	if home.Vacant(dir) {
		// The port first, so that a busy one leaves the folder as it was.
		options.Listener, err = listen(newPort, "make the state with another port: proceed-mcp init --port N")
		if err != nil {
			return options, nil, err
		}
		address, _ := options.Listener.Addr().(*net.TCPAddr)
		if err = home.Init(dir, address.Port); err != nil {
			return options, nil, err
		}
	}
	if options.Home, err = home.Open(dir); err != nil {
		return options, nil, err
	}
	if lock, err = options.Home.Lock(); err != nil {
		return options, nil, err
	}
	if options.Listener == nil {
		if options.Listener, err = listen(options.Home.Port, "change broker.port in config.json in "+dir); err != nil {
			return options, lock, err
		}
	}
	if options.Ledger, options.Recovered, err = ledger.Open(options.Home.Folder()); err != nil {
		return options, lock, err
	}
	if options.Intact, err = options.Home.WatchJournal(); err != nil {
		return options, lock, err
	}
	owners, err := options.Home.OwnerIDs()
	if err == nil && len(owners) == 0 {
		err = options.Home.AddOwner(home.DefaultOwner, "")
	}
	return options, lock, err
}

func listen(port int, otherwise string) (net.Listener, error) {
	listener, err := (&net.ListenConfig{}).Listen(context.Background(), "tcp", link.Address(port))
	if err != nil {
		return nil, fault.New(fault.BrokerUnavailable,
			"port %d is busy or not allowed (%v); stop the program that holds it, or %s", port, err, otherwise)
	}
	return listener, nil
}
