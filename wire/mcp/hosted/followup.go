package hosted

import "proceed-mcp/state/fault"

// followUp is the answer to one turn: the fields of the next request that depend on it.
type followUp struct {
	PreviousResponseID string  `json:"previous_response_id,omitzero"`
	Conversation       string  `json:"conversation,omitzero"`
	Input              []reply `json:"input,omitzero"`
	ToolApprovals      []reply `json:"tool_approvals,omitzero"`
}

// followUp ties the replies to their turn in the one way that the API accepts for it.
func (a *Answerer) followUp(t *turn, replies []reply) followUp {
	switch {
	case t.classic:
		return followUp{ToolApprovals: replies}
	case a.OwnHistory || t.unstored:
		return followUp{Input: replies}
	case t.conversation != "":
		return followUp{Conversation: t.conversation, Input: replies}
	}
	return followUp{PreviousResponseID: t.id, Input: replies}
}

func errUnstored() error {
	return fault.New(fault.InvalidArgument,
		`the response has "store":false, so no request can refer to it, and nobody was asked; `+
			`store it, or give --own-history and send its input, its output and these answers as the next input`)
}

// checkStatus refuses a turn that has not finished well, since an empty answer would tell the caller that it has.
func (t *turn) checkStatus() error {
	noun := "response"
	if t.classic {
		noun = "run"
	}
	switch t.status {
	case "", "completed", "requires_action":
		return nil
	case "queued", "in_progress", "cancelling":
		return fault.New(fault.InvalidArgument,
			"the %s is still %s; fetch it again until it has ended, and send that", noun, t.status)
	case "incomplete":
		if len(t.items) > 0 {
			return nil // a call that was cut short is refused, and the model can go on from there
		}
	}
	if t.failure == "" {
		return fault.New(fault.InvalidArgument, "the %s ended as %.40q, so it cannot be answered", noun, t.status)
	}
	return fault.New(fault.InvalidArgument, "the %s ended as %.40q, so it cannot be answered: %s",
		noun, t.status, t.failure)
}
