package hosted

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// line is the answer to one turn: the fields of the next request that depend on it.
type line struct {
	PreviousResponseID string  `json:"previous_response_id,omitzero"`
	Conversation       string  `json:"conversation,omitzero"`
	Input              []reply `json:"input,omitzero"`
	ToolApprovals      []reply `json:"tool_approvals,omitzero"`
}

// followUp ties the replies to their turn in the one way that the API accepts for it.
func (a *Answerer) followUp(t *turn, replies []reply) line {
	switch {
	case t.classic:
		return line{ToolApprovals: replies}
	case a.OwnHistory || t.unstored:
		return line{Input: replies}
	case t.conversation != "":
		return line{Conversation: t.conversation, Input: replies}
	}
	return line{PreviousResponseID: t.id, Input: replies}
}

func errUnstored() error {
	return fault.New(fault.InvalidArgument, `the response has "store":false, so no request can refer to it, and nobody was asked; `+
		`store it, or give --own-history and send its input, its output and these answers as the next input`)
}

// checkStatus refuses a turn that an empty answer would pass off as finished.
func (t *turn) checkStatus() error {
	noun := "response"
	if t.classic {
		noun = "run"
	}
	switch t.status {
	case "", "completed", "requires_action":
		return nil
	case "queued", "in_progress", "cancelling":
		return fault.New(fault.InvalidArgument, "the %s is still %s; fetch it again until it has ended, and send that", noun, t.status)
	case "incomplete":
		if len(t.items) > 0 {
			return nil // a call that was cut short is refused, and the model can go on from there
		}
	}
	if t.failure == "" {
		return fault.New(fault.InvalidArgument, "the %s ended as %.40q, so it cannot be answered", noun, t.status)
	}
	return fault.New(fault.InvalidArgument, "the %s ended as %.40q, so it cannot be answered: %s", noun, t.status, t.failure)
}

// failureOf gives the provider's words for why a response or a run ended early.
func failureOf(responseError, runError, incomplete jsontext.Value) string {
	return fmt.Sprintf("%.500s", cmp.Or(jsonrpc.MemberText(responseError, "message"), jsonrpc.MemberText(runError, "message"), jsonrpc.MemberText(incomplete, "reason")))
}
