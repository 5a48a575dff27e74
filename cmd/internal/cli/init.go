package cli

import (
	"fmt"

	"proceed-mcp/state/home"
)

type initCmd struct {
	Port int `help:"Loopback port for the broker (default ${default})." default:"43189" placeholder:"N"`
}

func (*initCmd) Help() string {
	return "setup and serve do this by themselves. Use init to choose the port or the owners first."
}

func (c *initCmd) Run(dir stateDir) error {
	if err := home.Init(string(dir), c.Port); err != nil {
		return err
	}
	fmt.Printf("Made the state folder %s, for port %d.\nNext: proceed-mcp setup, "+
		"or proceed-mcp serve to run the broker yourself.\n", dir, c.Port)
	return nil
}
