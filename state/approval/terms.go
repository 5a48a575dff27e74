package approval

import "proceed-mcp/state/policy"

// Terms are what the broker settled about a question when it was asked. Only an Amendment changes them.
type Terms struct {
	Quorum  Quorum  `json:"quorum,omitzero"`
	Session Session `json:"session,omitzero"`
	Effect  Effect  `json:"effect,omitzero"`
	Desk    Desk    `json:"desk,omitzero"`
	// Branch is the one that was checked out where the question came from, as its caller says.
	Branch string `json:"branch,omitzero"`
	// Person is who the owner acted for.
	Person string `json:"person,omitzero"`
	// DeniedCall is the fingerprint of the call that an approval lets run once, with DeskDenied.
	DeniedCall string   `json:"denied_call,omitzero"`
	Snapshot   Snapshot `json:"snapshot,omitzero"`
	// Change is what an approval does to the team.
	Change *Change `json:"change,omitzero"`
}

// Effect is what a call would do, as the policy judged it. Its texts have a mask.Mark for each secret.
type Effect struct {
	// Risk says in our own words why the call is risky, or is empty.
	Risk string `json:"risk,omitzero"`
	// Sensitive says the same of a call that is not risky, but sensitive.
	Sensitive string `json:"sensitive,omitzero"`
	// Rule names the rule that matched, and Reason is that rule's own.
	Rule   string `json:"rule,omitzero"`
	Reason string `json:"reason,omitzero"`
	// Approvers are the people whom the rules name.
	Approvers []string `json:"approvers,omitempty"`
	// RulesVersion names the rules that judged the call, so that a restarted broker can tell whether they have changed.
	RulesVersion string `json:"rules_version,omitzero"`
	// Scopes are the grant on offer. Coverable means that grants for all of them answer the question.
	Scopes    []policy.Scope `json:"scopes,omitempty"`
	Coverable bool           `json:"coverable,omitzero"`
	// Parts are other scopes that answer it, but are too many to offer or to store.
	Parts []policy.Scope `json:"-"`
	// UnderTrust are other scopes that answer it: policy.Trust, and then those for what that leaves.
	// Trusted says that the project had that grant when the question was asked.
	UnderTrust []policy.Scope `json:"under_trust,omitempty"`
	Trusted    bool           `json:"trusted,omitzero"`
	// FormerOffer is the one-hour grant that a request of journal version 1 offered. Only the history reads it.
	FormerOffer *FormerOffer `json:"former_offer,omitzero"`
}

// FormerOffer is a grant in the form that journal version 1 had.
type FormerOffer struct {
	Scope  string `json:"scope"`
	Covers string `json:"covers"`
}

// Desk says how a request relates to the place where its agent runs.
type Desk string

// The zero value has nothing to do with the desk.
const (
	DeskOpen     Desk = "open"     // the agent's own prompt is open meanwhile
	DeskFallback Desk = "fallback" // the agent prompts once the hook gives no verdict
	DeskBeside   Desk = "beside"   // like DeskFallback, but the agent also prompts if the person is at the desk now
	DeskDenied   Desk = "denied"   // the agent's classifier denied the call, and the question outlives its hook
	DeskFree     Desk = "free"     // a finished turn whose hook waits in the background
	DeskHeld     Desk = "held"     // a finished turn whose hook keeps the agent from taking input
	DeskLeft     Desk = "left"     // a finished turn whose hook would have held the desk, and was let go at once
)
