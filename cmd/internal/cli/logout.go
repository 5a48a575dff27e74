package cli

import (
	"fmt"

	"proceed-mcp/wire/mcp/oauth"
	"proceed-mcp/wire/mcp/servers"
)

type logoutCmd struct{ remoteFlags }

func (c *logoutCmd) Run(dir stateDir) error {
	_, server, err := c.choose()
	if err != nil {
		return err
	}
	address, err := server.Address()
	if err != nil {
		return servers.Mistake(server.Label, err)
	}
	if !oauth.SignedIn(string(dir), address) {
		fmt.Printf("There is no login for %q.\n", server.Label)
		return nil
	}
	if err := oauth.SignOut(string(dir), address); err != nil {
		return err
	}
	fmt.Printf("Forgot the login for %q. The service may still list proceed-mcp among your apps; "+
		"you can remove it there.\n", server.Label)
	return nil
}
