package main

import (
	"cmp"
	"fmt"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/home"
	"proceed-mcp/state/journal"
	"proceed-mcp/state/ledger"
)

type unpairCmd struct{}

func (*unpairCmd) Help() string {
	return "Stop the broker first. Pending questions go to whoever pairs next."
}

func (*unpairCmd) Run(dir stateDir) error {
	var was approval.Pairing
	err := withStoppedBroker(dir, func(history *ledger.Ledger, recovered ledger.Recovered) error {
		if was = recovered.Pairing; was == (approval.Pairing{}) {
			return nil
		}
		// An unused pairing code goes too.
		return history.Append([]journal.Record{ledger.Paired(approval.Pairing{})})
	})
	switch {
	case err != nil:
		return err
	case was.Paired():
		fmt.Println("Unpaired. To pair again, start proceed-mcp serve and run proceed-mcp pair.")
	default:
		fmt.Println("Nobody is paired.")
	}
	return nil
}

// withStoppedBroker lends the ledger to work, and keeps any broker from starting meanwhile.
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
