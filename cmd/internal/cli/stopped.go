package cli

import (
	"cmp"

	"proceed-mcp/state/home"
	"proceed-mcp/state/ledger"
	"proceed-mcp/wire/link"
)

// brokerRuns reports whether a broker holds the state folder.
func brokerRuns(dir stateDir) (bool, error) {
	state, err := home.Open(string(dir))
	if err != nil {
		return false, err
	}
	if err := state.RefuseExported(); err != nil {
		return false, err
	}
	_, running, err := state.Holder()
	return running, err
}

// runningBroker is controlClient for a command that also works without one. It gives nil if no broker runs.
func runningBroker(dir stateDir) (*link.Client, error) {
	running, err := brokerRuns(dir)
	if err != nil || !running {
		return nil, err
	}
	return controlClient(dir)
}

// withStoppedBroker runs work on the ledger, and keeps any broker from starting meanwhile.
func withStoppedBroker(dir stateDir, work func(*ledger.Ledger, ledger.Recovered) error) error {
	state, err := home.Open(string(dir))
	if err != nil {
		return err
	}
	lock, err := state.Lock()
	if err != nil {
		return err
	}
	defer lock.Release()
	history, recovered, err := ledger.Open(state.Folder())
	if err != nil {
		return err
	}
	if recovered.SetAside != "" {
		warn("%s", recovered.SetAside)
	}
	return cmp.Or(work(history, recovered), history.Close())
}
