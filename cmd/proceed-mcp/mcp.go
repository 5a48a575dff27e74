package main

import (
	"context"
	"os"
	"time"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/tools"
)

type mcpCmd struct {
	ownerFlag
	MaxWait time.Duration `help:"Return \"pending\" after this long, for clients with a fixed timeout (50s suits most)." placeholder:"D"`
}

func (c *mcpCmd) Run(ctx context.Context, dir stateDir) error {
	if c.MaxWait < 0 {
		return fault.New(fault.InvalidArgument, "--max-wait cannot be negative; give a duration such as 50s")
	}
	client, err := c.client(dir)
	if err != nil {
		return err
	}
	defer client.Close()
	adapter := tools.Adapter{Client: client, Version: fullVersion(), MaxWait: c.MaxWait}
	return adapter.Serve(ctx, os.Stdin, os.Stdout)
}
