package tools

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

type prepared struct {
	SchemaVersion int         `json:"schema_version"`
	Handle        string      `json:"request_handle"`
	ID            approval.ID `json:"request_id"`
	Capability    string      `json:"request_capability"`
}

// shown is a request as a tool returns it.
type shown struct {
	*approval.View
	// Capability is for the one-call form, whose caller never saw prepare_approval's result.
	Capability string `json:"request_capability,omitzero"`
	NextStep   string `json:"next_step,omitzero"`
}

func (a *Adapter) prepare(ctx context.Context, _ call, arguments *prepareArguments) (*mcp.CallToolResult, error) {
	label := ""
	if arguments.Label != nil {
		label = *arguments.Label
		if label == "" {
			return nil, fault.New(fault.InvalidArgument,
				"session_label must be 1 to %d characters, or left out", approval.MaxLabel)
		}
	}
	ticket := approval.NewTicket()
	id, err := a.Client.Prepare(ctx, ticket, label)
	if err != nil {
		return nil, err
	}
	return resultOf(prepared{SchemaVersion: 1, Handle: ticket.Handle, ID: id, Capability: ticket.Capability})
}

func (a *Adapter) get(ctx context.Context, c call, arguments *ticketArguments) (*mcp.CallToolResult, error) {
	return a.read(ctx, c, arguments, a.Client.Get)
}

func (a *Adapter) cancel(ctx context.Context, c call, arguments *ticketArguments) (*mcp.CallToolResult, error) {
	return a.read(ctx, c, arguments, a.Client.Cancel)
}

func (a *Adapter) acknowledge(
	ctx context.Context, c call, arguments *acknowledgeArguments,
) (*mcp.CallToolResult, error) {
	return a.read(ctx, c, &arguments.ticketArguments,
		func(ctx context.Context, id approval.ID, capability string) (*approval.View, error) {
			if err := approval.ValidateDecisionID(arguments.DecisionID); err != nil {
				return nil, err
			}
			return a.Client.Acknowledge(ctx, id, capability, arguments.DecisionID)
		})
}

func (a *Adapter) read(
	ctx context.Context, c call, arguments *ticketArguments,
	ask func(context.Context, approval.ID, string) (*approval.View, error),
) (*mcp.CallToolResult, error) {
	id, err := arguments.id()
	if err != nil {
		return nil, err
	}
	view, err := ask(ctx, id, arguments.Capability)
	if err != nil {
		return nil, err
	}
	return a.show(c, shown{View: view}, func(bool) {})
}

// show makes a result. For an outcome, it tells report whether the result reached a live call.
func (a *Adapter) show(c call, body shown, report func(received bool)) (*mcp.CallToolResult, error) {
	if body.DecisionID != nil {
		a.handOvers.expect(c.live, *body.DecisionID,
			func() { a.oneCalls.forget(body.ClientRequestID, body.Handle) }, report)
	}
	return resultOf(body)
}
