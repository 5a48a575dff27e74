package link

import (
	"cmp"
	"slices"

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
		// The control credential asks one thing: whether a person may be removed.
		forControl = c.Question.Origin == approval.FromPeople
		err = cmp.Or(c.Question.Validate(), ticket.Validate(), approval.ValidateLabel(c.Label), c.validateSetting())
	case OpPrepare:
		err = cmp.Or(ticket.Validate(), approval.ValidateLabel(c.Label))
	case OpRules, OpTicket, OpTokens:
	case OpReport:
		if c.Activity == nil {
			return fault.New(fault.InvalidArgument, "a report needs an activity")
		}
		err = c.Activity.Session.Validate()
	case OpCollect:
		const maxToken = 64
		if c.Pickup == nil || c.Pickup.Token == "" || len(c.Pickup.Token) > maxToken {
			return fault.New(fault.InvalidArgument, "a pickup needs a token")
		}
	case OpGet, OpCancel, OpStart, OpWatch, OpClaim:
		err = approval.ValidateCapability(c.Capability)
	case OpAcknowledge:
		err = cmp.Or(approval.ValidateCapability(c.Capability), approval.ValidateDecisionID(c.DecisionID))
	case OpHealth, OpOverview, OpInspect, OpHistory, OpPair, OpRetry, OpOwnersChanged, OpShow,
		OpGrants, OpRevoke, OpLookUp:
		forControl = true
		if len(c.Requests) > MaxInspect || c.Cursor < 0 {
			err = fault.New(fault.InvalidArgument, "the page is out of bounds")
		} else if c.Person != "" {
			err = approval.ValidateNames(c.Person)
		}
	default:
		return fault.New(fault.InvalidArgument, "the broker knows no such call")
	}
	if forControl != control {
		return fault.New(fault.AuthRequired, "this credential does not allow that call")
	}
	return err
}

// validateSetting checks what an ask says of the agent and the tool call behind its question.
func (c *Call) validateSetting() error {
	const maxRuleName = 4096
	var desks []Desk
	switch origin := c.Question.Origin; {
	case (c.ToolCall != nil || c.DeniedBy != "") && (!origin.Captured() || origin.IsMessage()),
		len(c.DeniedBy) > maxRuleName:
		return fault.New(fault.InvalidArgument, "only hook, gate and hosted questions carry a tool call")
	case c.Question.Declared != approval.Declared{} && origin != approval.FromAsk && origin != approval.FromAPI:
		return fault.New(fault.InvalidArgument, "only questions of ask and the API declare a command, a tool or a link")
	case c.Desk == DeskDenied && (c.ToolCall == nil || c.ToolCall.Session == "" || len(c.ToolCall.Fingerprints) == 0):
		return fault.New(fault.InvalidArgument, "a question about a denied call must name its session and the call")
	case origin == approval.FromHook:
		desks = []Desk{DeskOpen, DeskFallback, DeskBeside, DeskDenied}
	case origin == approval.FromTurn:
		desks = []Desk{approval.DeskFree, approval.DeskHeld}
	}
	if approval.ValidateLabel(c.Branch) != nil {
		return fault.New(fault.InvalidArgument, "the branch's name is too long, or is not text")
	}
	if c.Desk != NoDesk && !slices.Contains(desks, c.Desk) {
		return fault.New(fault.InvalidArgument, "that kind of question has no such prompt at the desk")
	}
	if c.ToolCall != nil {
		if err := c.ToolCall.Validate(); err != nil {
			return err
		}
	}
	return c.AgentSession().Validate()
}

// AgentSession is the session that an ask comes from, if it names one.
func (c *Call) AgentSession() approval.Session {
	if call := c.ToolCall; call != nil {
		return approval.Session{Agent: call.Agent, ID: call.Session, Project: call.Project}
	}
	return c.Session
}
