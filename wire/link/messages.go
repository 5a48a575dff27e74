// Package link is the private protocol between the broker and its clients, and the one client
// that every command uses. A connection is an HTTP upgrade, then TLS 1.3 with both keys derived
// from the credential, then length-prefixed JSON messages. network.go has the way in with a token.
package link

import (
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/policy"
)

// Op names a call. None of them decides a request.
type Op string

// Calls that an owner's credential allows.
const (
	OpPrepare     Op = "prepare"
	OpAsk         Op = "ask"
	OpLeave       Op = "leave" // ends the ask with the same Seq; it has no reply
	OpGet         Op = "get"
	OpCancel      Op = "cancel"
	OpAcknowledge Op = "acknowledge"
	OpStart       Op = "start"
	OpCollect     Op = "collect"
	OpRules       Op = "rules"
	OpWatch       Op = "watch" // waits like an ask, for a request that exists
	OpClaim       Op = "claim"
	// A client with a token lacks the credential, from which it would otherwise derive a ticket and seal a report.
	OpTicket Op = "ticket"
	OpReport Op = "report"
	OpTokens Op = "tokens"
)

// Calls that the control credential allows.
const (
	OpHealth        Op = "health"
	OpOverview      Op = "overview"
	OpInspect       Op = "inspect"
	OpHistory       Op = "history"
	OpPair          Op = "pair"
	OpRetry         Op = "retry"
	OpShow          Op = "show"
	OpGrants        Op = "grants"
	OpLookUp        Op = "look_up"
	OpRevoke        Op = "revoke"
	OpOwnersChanged Op = "owners_changed"
)

// MaxInspect is how many requests one OpInspect may name, and how many grants one OpGrants gives.
const MaxInspect = 200

// Call is a message from a client. Replies repeat its Seq.
type Call struct {
	Seq uint64 `json:"seq"`
	Op  Op     `json:"op"`

	// A request is named by its handle, or else by its id.
	Handle     string      `json:"handle,omitzero"`
	Request    approval.ID `json:"request,omitzero"`
	Capability string      `json:"capability,omitzero"`

	// Reserve makes an ask reserve its own handle, which saves the sync of a separate prepare.
	Reserve    bool               `json:"reserve,omitzero"`
	Label      string             `json:"label,omitzero"`
	Question   *approval.Question `json:"question,omitzero"`
	ToolCall   *policy.Call       `json:"tool_call,omitzero"`
	DeniedBy   string             `json:"denied_by,omitzero"`
	Desk       Desk               `json:"desk,omitzero"`
	Session    approval.Session   `json:"session,omitzero"`
	PersonOnly bool               `json:"person_only,omitzero"`
	Branch     string             `json:"branch,omitzero"`
	// Snapshot has what the tool call would destroy.
	Snapshot Snapshot `json:"snapshot,omitzero"`
	// Secrets are the values in the ask that its caller knows to be secret. They are never stored.
	Secrets []string `json:"secrets,omitempty"`
	// LastWords are the end of what the agent last said. They are slow to find, so an ask first only says that it
	// HasLastWords. If a person is to be asked, the reply WantsLastWords, and the ask is made again with them.
	LastWords    string `json:"last_words,omitzero"`
	HasLastWords bool   `json:"has_last_words,omitzero"`

	Pickup       *Pickup   `json:"pickup,omitzero"`
	RulesVersion string    `json:"rules_version,omitzero"`
	Key          string    `json:"key,omitzero"`
	Activity     *Activity `json:"activity,omitzero"`

	// AtDesk marks a cancel whose prompt was answered at the desk.
	AtDesk bool `json:"at_desk,omitzero"`
	// Person is who a pairing code is for.
	Person string `json:"person,omitzero"`
	// Lookup names a channel or groups that must exist.
	Lookup approval.Lookup `json:"lookup,omitzero"`
	// All makes a revoke end every grant.
	All bool `json:"all,omitzero"`

	Received   bool          `json:"received,omitzero"`
	DecisionID string        `json:"decision_id,omitzero"`
	Requests   []approval.ID `json:"requests,omitempty"`
	Cursor     int64         `json:"cursor,omitzero"`
}

// Reply is a message from the broker. Only an ask gets more than one. One with Seq 0 is news for every ask that waits.
type Reply struct {
	Seq   uint64         `json:"seq"`
	Error *fault.Error   `json:"error,omitzero"`
	View  *approval.View `json:"view,omitzero"`
	// Waiting says how the wait stands, and marks a reply to an ask that is not its last.
	Waiting string `json:"waiting,omitzero"`
	// RemainingMillis is the time to the deadline, since a client on another machine has another clock.
	RemainingMillis int64 `json:"remaining_ms,omitzero"`

	Request        approval.ID `json:"request,omitzero"`
	Here           bool        `json:"here,omitzero"`
	WantsLastWords bool        `json:"wants_last_words,omitzero"`
	First          bool        `json:"first,omitzero"`
	// Picked is the place of the chosen label, from 1, where the stored one may be masked.
	Picked int `json:"picked,omitzero"`

	Orders       Orders          `json:"orders,omitzero"`
	Rules        SavedRules      `json:"rules,omitzero"`
	Ticket       approval.Ticket `json:"ticket,omitzero"`
	TokenDigests []string        `json:"tokens_sha256,omitempty"`

	Health     *Health          `json:"health,omitzero"`
	Overview   *Overview        `json:"overview,omitzero"`
	Views      []approval.View  `json:"views,omitempty"`
	Cursor     int64            `json:"cursor,omitzero"`
	Invitation *Invitation      `json:"invitation,omitzero"`
	Grants     []approval.Grant `json:"grants,omitempty"`
	Revoked    int              `json:"revoked,omitzero"`
}

// Overview names the requests that status lists.
type Overview struct {
	Pending []approval.ID `json:"pending"`
	Latest  []approval.ID `json:"latest"`
}

// Invitation is a pairing code.
type Invitation struct {
	Code      string           `json:"code"`
	ExpiresAt approval.Instant `json:"expires_at"`
	// Person is who the code is for, and Approvals how many people must then agree.
	Person    string `json:"person"`
	Approvals int    `json:"approvals,omitzero"`
}
