package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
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
	Expires   lifetime      `placeholder:"D" default:"1h" help:"Give up after this long (default ${default})."`
	JSON      bool          `name:"json" help:"Print the whole request as JSON."`
	ownerFlag
}

func (c *askCmd) Run(ctx context.Context, dir stateDir) error {
	view, err := c.ask(ctx, dir)
	switch {
	case err != nil && ctx.Err() != nil:
		warn("interrupted; nothing is approved")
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
	return asUsageError(err)
}

func (c *askCmd) ask(ctx context.Context, dir stateDir) (approval.View, error) {
	client, err := c.client(dir)
	if err != nil {
		return approval.View{}, err
	}
	defer client.Close()
	prompt := link.Prompt{Question: approval.Question{
		Origin: approval.FromAsk, Action: c.Action, Context: c.Context, Choices: c.Choice,
		LifetimeMillis: time.Duration(c.Expires).Milliseconds(),
	}}
	if c.Approvals != nil {
		if prompt.Approvals = *c.Approvals; prompt.Approvals < 1 {
			return approval.View{}, fault.New(fault.InvalidArgument, "--approvals must be 1 or more")
		}
	}
	if prompt.Approvers, err = c.Approvers.distinct(); err != nil {
		return approval.View{}, err
	}
	if err := readDetailsFlag(ctx, c.Details, &prompt.Question); err != nil {
		return approval.View{}, err
	}
	prompt.Recorded = announceQuestion
	var told string
	prompt.Progress = func(note string) {
		if note != told {
			told = note
			warn("%s", note)
		}
	}
	return client.Ask(ctx, prompt)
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
