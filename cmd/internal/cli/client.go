package cli

import (
	"proceed-mcp/cmd/internal/brokerlink"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/link"
)

// ownerFlag is part of every command that asks.
type ownerFlag struct {
	Owner string `help:"Ask as this owner. Needed only when there are several and none is called default." placeholder:"ID"`
}

// client reads the owner's credential. It does not dial, so a broker may start later.
func (f ownerFlag) client(dir stateDir) (*link.Client, error) {
	if brokerlink.OnNetwork() {
		return brokerlink.WithToken(f.Owner)
	}
	state, err := home.Open(string(dir))
	if err != nil {
		return nil, err
	}
	return brokerlink.AsOwner(state, f.Owner)
}

// controlClient administers the broker. It cannot ask, and it cannot answer.
func controlClient(dir stateDir) (*link.Client, error) {
	state, err := home.Open(string(dir))
	if err != nil {
		return nil, err
	}
	return brokerlink.AsControl(state)
}
