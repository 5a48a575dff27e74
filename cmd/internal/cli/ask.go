package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/api"
	"proceed-mcp/wire/blocking"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/link"
)

type askCmd struct {
	Action    string        `arg:"" help:"What is to be approved, in up to 1,000 characters."`
	Context   string        `placeholder:"TEXT" help:"Why, in up to 1,000 characters."`
	Details   *string       `placeholder:"FILE" help:"Show this text too, up to 1 MiB; - reads standard input."`
	Choice    []string      `placeholder:"LABEL" sep:"none" help:"Offer this in place of Approve; give 2 to 8. A choice is printed, and exits 1."`
	Approvers approverNames `placeholder:"A,B" help:"Ask only these people."`
	Approvals *int          `placeholder:"N" help:"Need this many different people to approve."`
	Expires   keyedLifetime `placeholder:"D" default:"1h" help:"Give up after this long (default ${default})."`
	Key       *string       `placeholder:"KEY" help:"Name the question, so that it outlives this process and a second run rejoins it. Only one run exits 0."`
	Tool      *string       `placeholder:"SERVER/NAME" help:"The tool that will be called, for the card and the rules."`
	Arguments *string       `placeholder:"FILE" help:"That tool's arguments, as JSON; - reads standard input."`
	Link      string        `placeholder:"URL" help:"An https address to show, such as that of the CI job."`
	Requester *string       `placeholder:"WHO" help:"The person for whom this asks, or their Slack e-mail address. They cannot be one of several approvers."`
	JSON      bool          `name:"json" help:"Print the whole request as JSON."`
	ownerFlag
}

func (c *askCmd) Run(ctx context.Context, dir stateDir) error {
	view, err := c.ask(ctx, dir)
	switch {
	case err != nil && ctx.Err() != nil:
		warn("interrupted; nothing is approved")
		return exitNotApproved
	case fault.Is(err, fault.DecisionMismatch):
		warn("%v", c.fail(err))
		return exitNotApproved
	case err != nil:
		return c.fail(err)
	case c.JSON:
		err = printJSONLine(view)
	case view.ResponseText == nil:
		_, err = fmt.Println(view.Resolution)
	case isTerminal(os.Stdout):
		_, err = fmt.Println(card.Escape(*view.ResponseText))
	default:
		_, err = fmt.Println(*view.ResponseText)
	}
	if err == nil && view.Resolution != approval.Approved {
		explainEnding(&view)
		return exitNotApproved
	}
	return err
}

func (c *askCmd) fail(err error) error {
	if c.JSON {
		err = errors.Join(err, printJSONLine(fault.From(err, fault.BrokerUnavailable).Report()))
	}
	return err
}

func (c *askCmd) ask(ctx context.Context, dir stateDir) (approval.View, error) {
	client, err := c.client(dir)
	if err != nil {
		return approval.View{}, err
	}
	defer client.Close()
	question, err := c.question(ctx)
	if err != nil {
		return approval.View{}, err
	}
	prompt := link.Prompt{Question: question}
	prompt.InFolder(workingFolder())
	prompt.Recorded = announceQuestion
	var told string
	prompt.Progress = func(note string) {
		if note != told {
			told = note
			warn("%s", note)
		}
	}
	if c.Key == nil {
		return client.Ask(ctx, prompt)
	}
	return askAndClaim(ctx, client, *c.Key, prompt)
}

// askAndClaim asks as the HTTP API does, so that either rejoins the other's question.
func askAndClaim(ctx context.Context, client *link.Client, key string, prompt link.Prompt) (approval.View, error) {
	if err := approval.ValidateKey(key); err != nil {
		return approval.View{}, err
	}
	prompt.Origin, prompt.ClientRequestID, prompt.Key = approval.FromAPI, key, api.LinkKey(key)
	view, err := client.Ask(ctx, prompt)
	if fault.Is(err, fault.IdempotencyConflict) {
		return view, api.ErrKeyInUse
	}
	if err != nil || view.Resolution != approval.Approved {
		return view, err
	}
	claimed, err := client.Claim(ctx, prompt.Key)
	if err == nil {
		view.Claimed = claimed.Claimed
	}
	return view, err
}

func (c *askCmd) question(ctx context.Context) (question approval.Question, err error) {
	question = approval.Question{
		Origin: approval.FromAsk, Action: c.Action, Context: c.Context, Choices: c.Choice,
		LifetimeMillis: time.Duration(c.Expires).Milliseconds(), Declared: approval.Declared{Link: c.Link},
	}
	if err := question.SetRequester(c.Requester); err != nil {
		return question, err
	}
	if c.Key == nil && question.Lifetime() > approval.MaxLifetime {
		return question, fault.New(fault.InvalidArgument,
			"--expires is too long; give a duration from 1s to 24h, or up to 7d with --key")
	}
	if c.Approvals != nil {
		question.Approvals = *c.Approvals
		if question.Approvals < 1 {
			return question, fault.New(fault.InvalidArgument, "--approvals must be 1 or more")
		}
	}
	if question.Approvers, err = c.Approvers.distinct(); err != nil {
		return question, err
	}
	if question.Tool, err = c.tool(ctx); err != nil {
		return question, err
	}
	if err := readDetailsFlag(ctx, c.Details, &question); err != nil {
		return question, err
	}
	if question.Tool != nil && len(question.Details)+len(question.Tool.Arguments) > approval.MaxDetailsBytes {
		return question, errLongDetails
	}
	return question, nil
}

func (c *askCmd) tool(ctx context.Context) (*approval.Tool, error) {
	if c.Tool == nil && c.Arguments == nil {
		return nil, nil
	}
	server, name, _ := strings.Cut(*cmp.Or(c.Tool, new("")), "/")
	if server == "" || name == "" {
		return nil, fault.New(fault.InvalidArgument, "name the tool with its server, as in --tool db/query")
	}
	tool := api.Tool{Server: server, Name: name}
	if c.Arguments == nil {
		return tool.Declare()
	}
	if *c.Arguments == "-" && c.Details != nil && *c.Details == "-" {
		return nil, fault.New(fault.InvalidArgument,
			"--arguments and --details cannot both read standard input; give one of them a file")
	}
	arguments, err := blocking.Call(ctx, func() (string, error) { return readShownText("arguments", *c.Arguments) })
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(arguments) == "" {
		return nil, fault.New(fault.InvalidArgument, "--arguments gave no text; write {} for a call without arguments")
	}
	tool.Arguments = []byte(arguments)
	return tool.Declare()
}

// workingFolder is empty if it is gone.
func workingFolder() string {
	folder, _ := os.Getwd()
	return folder
}

// announceQuestion tells whoever waits what they are waiting for.
func announceQuestion(view *approval.View) {
	warn("asked as %s; waiting for an answer until %s", view.ID, view.ExpiresAt.Time().Local().Format(time.DateTime))
}

// explainEnding gives the cause when no person decided, which the resolution alone does not show.
func explainEnding(view *approval.View) {
	switch {
	case view.NeverArrived():
		warn("%s", card.Escape(view.DeliveryError.Message))
	case view.DecidedBy != nil && *view.DecidedBy == approval.ByRule, view.Cause != "":
		warn("%s", card.Escape(view.Reason()))
	}
}
