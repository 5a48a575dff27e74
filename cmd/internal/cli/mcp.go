package cli

import (
	"context"
	"os"
	"time"

	"proceed-mcp/wire/mcp/tools"
)

type mcpCmd struct {
	ownerFlag
	MaxWait waitLimit `help:"Return \"pending\" after this long, for clients with a fixed timeout (50s suits most)." placeholder:"D"`
}

func (c *mcpCmd) Run(ctx context.Context, dir stateDir) error {
	client, err := c.client(dir)
	if err != nil {
		return err
	}
	defer client.Close()
	adapter := tools.Adapter{
		Client: client, Version: fullVersion(), MaxWait: time.Duration(c.MaxWait), Folder: workingFolder(),
	}
	return adapter.Serve(ctx, os.Stdin, os.Stdout)
}
