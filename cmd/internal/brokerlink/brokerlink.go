// Package brokerlink makes clients for a state folder's broker. They do not dial yet, so the broker may start later.
package brokerlink

import (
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

// AsControl makes a client that administers the broker. It cannot ask, and it cannot answer.
func AsControl(state *home.Home) (*link.Client, error) {
	credential, err := state.Control()
	if err != nil {
		return nil, err
	}
	return link.NewClient(link.Endpoint{Port: state.Port, Secret: link.Secret(credential)}), nil
}
