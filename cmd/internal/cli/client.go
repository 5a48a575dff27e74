package cli

import (
	"os"

	"proceed-mcp/cmd/internal/brokerlink"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/link"
)

// ownerFlag is part of every command that asks.
type ownerFlag struct {
	Owner string `help:"Ask as this owner. Needed only when there are several and none is called default." placeholder:"ID"`
}

// client reads the owner's credential. It does not dial, so a broker may start later.
func (f ownerFlag) client(dir stateDir) (*link.Client, error) {
	if onNetwork() {
		return f.networkClient()
	}
	state, err := home.Open(string(dir))
	if err != nil {
		return nil, err
	}
	return brokerlink.AsOwner(state, f.Owner)
}

// onNetwork reports whether the variables name the broker, in place of the state folder.
func onNetwork() bool { return os.Getenv(home.URLEnv) != "" || os.Getenv(home.OwnerTokenEnv) != "" }

func (f ownerFlag) networkClient() (*link.Client, error) {
	endpoint, err := link.AtAddress(os.Getenv(home.URLEnv), os.Getenv(home.OwnerTokenEnv))
	if err != nil {
		return nil, err
	}
	if f.Owner != "" && f.Owner != endpoint.Owner {
		return nil, fault.New(fault.InvalidArgument, "%s asks as %s; leave out --owner, or use that owner's token", home.OwnerTokenEnv, endpoint.Owner)
	}
	return link.NewClient(endpoint), nil
}

// controlClient administers the broker. It cannot ask, and it cannot answer.
func controlClient(dir stateDir) (*link.Client, error) {
	state, err := home.Open(string(dir))
	if err != nil {
		return nil, err
	}
	return brokerlink.AsControl(state)
}
