package cli

import (
	"context"
	"fmt"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/link"
)

type ownerTokenCmd struct {
	ID     string `arg:"" help:"The owner that the token asks as."`
	Rotate bool   `help:"End that owner's earlier tokens, and their connections."`
}

func (c *ownerTokenCmd) Run(ctx context.Context, dir stateDir) error {
	state, err := home.Open(string(dir))
	if err != nil {
		return err
	}
	var token link.Token
	err = state.AddToken(c.ID, c.Rotate, func(owner home.Owner) string {
		token = new(link.Secret(owner.Credential)).NewToken(owner.ID)
		return token.Digest()
	})
	if err != nil {
		return err
	}
	_, untold := announceOwners(ctx, dir)
	if _, err := fmt.Println(token); err != nil || untold == nil {
		return err
	}
	return fault.New(fault.BrokerUnavailable, "the token is saved, but the broker was not told (%v); "+
		"restart proceed-mcp serve, which takes only the earlier tokens until then", untold)
}
