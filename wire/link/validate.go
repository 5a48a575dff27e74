package link

import (
	"cmp"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

// Validate checks that a call is well formed and that this kind of credential may make it.
func (c *Call) Validate(control bool) error {
	if (c.Question != nil) != (c.Op == OpAsk) {
		return fault.New(fault.InvalidArgument, "an ask, and only an ask, carries a question")
	}
	ticket := approval.Ticket{Handle: c.Handle, Capability: c.Capability}
	var err error
	forControl := false
	switch c.Op {
	case OpAsk:
		err = cmp.Or(c.Question.Validate(), ticket.Validate(), approval.ValidateLabel(c.Label))
	case OpPrepare:
		err = cmp.Or(ticket.Validate(), approval.ValidateLabel(c.Label))
	case OpGet, OpCancel, OpStart:
		err = approval.ValidateCapability(c.Capability)
	case OpAcknowledge:
		err = cmp.Or(approval.ValidateCapability(c.Capability), approval.ValidateDecisionID(c.DecisionID))
	case OpHealth, OpOverview, OpInspect, OpHistory, OpPair, OpRetry, OpOwnersChanged:
		forControl = true
		if len(c.Requests) > MaxInspect || c.Cursor < 0 {
			err = fault.New(fault.InvalidArgument, "the page is out of bounds")
		}
	default:
		return fault.New(fault.InvalidArgument, "the broker knows no such call")
	}
	if forControl != control {
		return fault.New(fault.AuthRequired, "this credential does not allow that call")
	}
	return err
}
