// Package brokerlink makes clients for a broker. They do not dial yet, so the broker may start later.
package brokerlink

import (
	"os"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/link"
)

// AsOwner makes a client that asks. An empty id picks the only owner, or else the default one.
func AsOwner(state *home.Home, id string) (*link.Client, error) {
	owner, err := state.Owner(id)
	if err != nil {
		return nil, err
	}
	return link.NewClient(link.Endpoint{Port: state.Port, Owner: owner.ID, Secret: link.Secret(owner.Credential)}), nil
}

// OnNetwork reports whether variables name the broker, in place of a state folder.
func OnNetwork() bool { return os.Getenv(home.URLEnv) != "" || os.Getenv(home.OwnerTokenEnv) != "" }

// WithToken makes a client from those variables. An id, if given, must be that of the token's owner.
func WithToken(id string) (*link.Client, error) {
	endpoint, err := link.AtAddress(os.Getenv(home.URLEnv), os.Getenv(home.OwnerTokenEnv))
	if err != nil {
		return nil, err
	}
	if id != "" && id != endpoint.Owner {
		return nil, fault.New(fault.InvalidArgument, "%s asks as %s; leave out --owner, or use that owner's token",
			home.OwnerTokenEnv, endpoint.Owner)
	}
	return link.NewClient(endpoint), nil
}

// AsControl makes a client that administers the broker. It cannot ask, and it cannot answer.
func AsControl(state *home.Home) (*link.Client, error) {
	credential, err := state.Control()
	if err != nil {
		return nil, err
	}
	return link.NewClient(link.Endpoint{Port: state.Port, Secret: link.Secret(credential)}), nil
}
