package permit

import (
	"sync/atomic"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/rules"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/mcp/upstream"
	"proceed-mcp/wire/workspace"
)

// Caller is one gate or hosted process, as the person's rules and grants see it.
// It reads the rules itself, because a call that its server's policy passes never reaches the broker.
type Caller struct {
	origin    approval.Origin
	session   string
	workspace *workspace.Workspace
	rules     func() (*rules.Set, error)
	owner     func() string

	// Ancestors, when set, tells the broker which agent started this gate.
	Ancestors func() []int

	warn   upstream.Warn
	warned atomic.Bool
}

// NewCaller describes a process that works in folder. Owner is called only if a rule names one.
func NewCaller(
	origin approval.Origin, folder, stateDir string, currentRules func() (*rules.Set, error),
	owner func() string, warn upstream.Warn,
) *Caller {
	c := &Caller{
		origin: origin, workspace: workspace.Open(folder, stateDir), rules: currentRules, owner: owner, warn: warn,
	}
	if origin == approval.FromGate {
		c.session = approval.RandomHex(16)
	}
	return c
}

// mayStop is false when no rule can stop any call.
func mayStop(rules *rules.Set, unreadable error) bool { return rules.Len() > 0 || unreadable != nil }

// stops reports whether a deny or ask rule matches a call, or might if the rules could be read.
func (c *Caller) stops(call *Call) bool {
	rules, unreadable := c.rules()
	if !mayStop(rules, unreadable) {
		return false
	}
	described, found := c.assess(c.workspace.ForGuard(), call, "", rules, unreadable)
	return described.RulesUnreadable || found.Rule != "" && found.Verdict != policy.Allow
}

// Request is a prompt for the broker. If a rule denies the call, denial is the outcome whatever the broker answers.
type Request struct {
	link.Prompt
	// Place, when set, is left once the call waits for a person.
	Place  *Place
	denial error
}

// Request makes the prompt for a question, with the call that rules and grants are matched against.
// Definition is the digest that a grant for the tool is tied to. Without one, a grant covers exactly this call.
func (c *Caller) Request(call *Call, question approval.Question, definition string) Request {
	rules, unreadable := c.rules()
	described, found := c.assess(c.workspace, call, definition, rules, unreadable)
	if definition == "" && c.origin == approval.FromGate {
		described.Distinguish("no known", "definition")
	}
	if c.origin != approval.FromGate || call.addsInput() {
		described.Fingerprints = nil // no hook has shown this call
	} else if c.Ancestors != nil {
		described.Processes = c.Ancestors()
	}
	question.Origin = c.origin
	request := Request{Prompt: link.Prompt{Question: question, Call: described}}
	if found.Verdict == policy.Deny {
		denied := approval.View{
			Resolution: approval.Rejected, DecidedBy: new(approval.ByRule), Rule: found.Rule, RuleReason: found.Reason,
		}
		request.DeniedBy, request.denial = found.Rule, Refusal(denied.Reason())
	}
	return request
}

func (c *Caller) assess(
	in *workspace.Workspace, call *Call, definition string, rules *rules.Set, unreadable error,
) (*policy.Call, policy.Assessment) {
	if warned := c.warned.Swap(unreadable != nil); unreadable != nil && !warned {
		go c.warn("every call asks until the rules are fixed: %v", unreadable) // the gate's reader may not wait
	}
	screening := workspace.Screening{
		Agent: string(c.origin), Session: c.session, Check: policy.Gate, Owner: c.owner,
		Rules: rules, RulesUnreadable: unreadable != nil, Action: func(string) string { return call.action() },
	}
	screened := screening.Screen(in.Tool(call.Server, call.Tool, call.Arguments, definition))
	return screened.Call, screened.Assessment
}
