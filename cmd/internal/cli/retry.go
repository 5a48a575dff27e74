package cli

import (
	"context"
	"fmt"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

type retryCmd struct {
	Request approval.ID `arg:"" name:"request_id" help:"The request, as status lists it."`
}

func (c *retryCmd) Run(ctx context.Context, dir stateDir) error {
	client, err := controlClient(dir)
	if err != nil {
		return err
	}
	defer client.Close()
	view, err := client.Retry(ctx, c.Request)
	switch {
	case err != nil:
		return err
	case view.Resolution != approval.Pending:
		fmt.Printf("%s has already ended (%s), so nothing was sent.\n", view.ID, view.Resolution)
	case view.DeliveryError != nil:
		return fault.New(view.DeliveryError.Code, "%s is queued again, but %v", view.ID, view.DeliveryError)
	default:
		fmt.Printf("%s is being sent again.\n", view.ID)
	}
	return nil
}
