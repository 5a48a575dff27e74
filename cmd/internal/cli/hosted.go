package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/mcp/hosted"
	"proceed-mcp/wire/mcp/servers"
)

type hostedCmd struct {
	Tools  hostedToolsCmd  `cmd:"" help:"Print the tools array for a Responses API request."`
	Answer hostedAnswerCmd `cmd:"" help:"Read responses on stdin, ask about their calls, and write a line of answers for each."`
}

func hostedClient() hosted.Client {
	return hosted.Client{Version: fullVersion(), Warn: warn, Stderr: &diagnostics}
}

type hostedToolsCmd struct {
	ownerFlag
	Servers string `required:"" help:"The servers file." type:"path" placeholder:"FILE"`
	Azure   bool   `help:"Print Azure's form instead of OpenAI's."`
}

func (c *hostedToolsCmd) Run(ctx context.Context, dir stateDir) error {
	file, err := servers.Load(c.Servers)
	if err != nil {
		return err
	}
	locals, err := hosted.NewLocals(file, hostedClient())
	if err != nil {
		return err
	}
	defer useLogins(dir, c.Servers, locals.Targets()...).Close()
	defer locals.Close()
	surviveClosedOutput()
	warnOfUnusedLogins(dir, file, locals.Targets())
	rules, err := c.readRules(dir)
	if err != nil {
		return fmt.Errorf("%w; the provider must be told what the rules ask about, so put that right first", err)
	}
	describer := hosted.Describer{
		File: file, Locals: locals, Rules: rules, List: hostedClient().List, Azure: c.Azure, Warn: warn,
	}
	tools, err := describer.Tools(ctx)
	if err == nil {
		_, err = fmt.Printf("%s\n", tools)
	}
	return err
}

type hostedAnswerCmd struct {
	ownerFlag
	Servers    string   `help:"The servers file, to run the tools of its local servers." type:"path" placeholder:"FILE"`
	Expires    lifetime `help:"How long a question stays open, 1s to 24h (default 1h, or 9m for a classic run)." placeholder:"D"`
	OwnHistory bool     `help:"Print only the new input, for a loop that sends the whole history each time, as with \"store\":false."`
}

func (c *hostedAnswerCmd) Run(ctx context.Context, dir stateDir) (err error) {
	var file *servers.File
	if c.Servers != "" {
		if file, err = servers.Load(c.Servers); err != nil {
			return err
		}
	}
	locals, err := hosted.NewLocals(file, hostedClient())
	if err != nil {
		return err
	}
	defer useLogins(dir, c.Servers, locals.Targets()...).Close()
	defer locals.Close()
	broker, err := c.lateClient(dir)
	if err != nil {
		return err
	}
	defer broker.Close()
	surviveClosedOutput()
	answerer := hosted.Answerer{
		Locals: locals, Caller: broker.caller(approval.FromHosted), Broker: broker, Lifetime: time.Duration(c.Expires),
		OwnHistory: c.OwnHistory, Warn: warn,
	}
	if err = answerer.Serve(ctx, os.Stdin, os.Stdout); ctx.Err() != nil {
		return errors.New("interrupted; open questions stay open, and feeding the same response in again rejoins them")
	}
	return err
}
