package cli

import (
	"context"
	"unicode/utf8"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

type notifyCmd struct {
	Text    string  `arg:"" help:"The message, in up to 1,000 characters."`
	Details *string `placeholder:"FILE" help:"Send this text too, up to 1 MiB; - reads standard input."`
	ownerFlag
}

func (c *notifyCmd) Run(ctx context.Context, dir stateDir) error {
	if length := utf8.RuneCountInString(c.Text); length == 0 || length > approval.MaxAction {
		return fault.New(fault.InvalidArgument, "the text must be 1 to %d characters, not %d; more fits in --details",
			approval.MaxAction, length)
	}
	client, err := c.client(dir)
	if err != nil {
		return err
	}
	defer client.Close()
	message := &approval.Question{Action: c.Text}
	if err = readDetailsFlag(ctx, c.Details, message); err == nil {
		err = client.Notify(ctx, *message)
	}
	if err != nil && ctx.Err() != nil {
		return fault.New(fault.NotDelivered, "interrupted; the message may not have been sent")
	}
	return err
}
