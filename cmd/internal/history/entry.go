package history

import (
	"proceed-mcp/state/approval"
	"proceed-mcp/state/ledger"
	"proceed-mcp/state/mask"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/card"
)

// Entry is a request as the history gives it in every form, with all its text masked.
// A key that results have too means the same there.
// The keys with omitzero are left out unless they have something to say.
type Entry struct {
	ID              approval.ID     `json:"request_id"`
	ClientRequestID string          `json:"client_request_id"`
	OwnerID         string          `json:"owner_id"`
	Label           string          `json:"session_label"`
	Origin          approval.Origin `json:"origin"`
	Agent           string          `json:"agent,omitzero"`
	SessionID       string          `json:"session_id,omitzero"`
	Project         string          `json:"project,omitzero"`
	Branch          string          `json:"branch,omitzero"`
	Requester       string          `json:"requester,omitzero"`

	Action  string   `json:"action"`
	Context string   `json:"context"`
	Details string   `json:"details"`
	Choices []string `json:"choices,omitzero"`

	Risk            string           `json:"risk,omitzero"`
	Sensitive       string           `json:"sensitive,omitzero"`
	Facts           []string         `json:"facts,omitzero"`
	Rule            string           `json:"rule,omitzero"`
	RuleReason      string           `json:"rule_reason,omitzero"`
	Approvers       []string         `json:"approvers,omitzero"`
	Channel         string           `json:"channel_name,omitzero"`
	ApprovalsNeeded int              `json:"approvals_needed"`
	CreatedAt       approval.Instant `json:"created_at"`
	ExpiresAt       approval.Instant `json:"expires_at"`

	Resolution   approval.Resolution `json:"resolution"`
	DecisionID   *string             `json:"decision_id"`
	ResolvedAt   *approval.Instant   `json:"resolved_at"`
	DecidedBy    *approval.Decider   `json:"decided_by"`
	AnsweredBy   []approval.Vote     `json:"answered_by"`
	ResponseText string              `json:"response_text,omitzero"`
	Choice       string              `json:"choice,omitzero"`
	Grants       []approval.ID       `json:"grants,omitzero"`
	Granted      approval.GrantSpan  `json:"granted,omitzero"`
	GrantCovers  string              `json:"grant_covers,omitzero"`
	GrantEndedAt approval.Instant    `json:"grant_ended_at,omitzero"`
	Follows      approval.ID         `json:"follows,omitzero"`
	Cause        approval.Cause      `json:"cause,omitzero"`
	Undelivered  string              `json:"undelivered,omitzero"`
	// Received says that the outcome reached a caller. It is left out while the request is pending.
	Received *bool `json:"received,omitzero"`

	// sparedBy are the subjects of the allow rules that would have answered it.
	sparedBy []policy.Subject
	// lostReply says, for a person, that a reply to a finished turn was given up.
	lostReply string
}

func newEntry(r *approval.Request) *Entry {
	e := &Entry{
		ID: r.ID, ClientRequestID: r.ClientRequestID, OwnerID: r.Owner.ID, Label: r.Label, Origin: r.Origin,
		Agent: r.Session.Agent, SessionID: r.Session.ID, Project: r.Session.Project,
		Branch: r.Branch, Requester: r.RequestedBy(),
		Action: r.Action, Context: r.Context, Details: r.Details,
		Risk: r.Effect.Risk, Sensitive: r.Effect.Sensitive,
		Rule: r.Effect.Rule, RuleReason: r.Effect.Reason,
		Approvers: r.Quorum.People, ApprovalsNeeded: r.Quorum.Needed(), CreatedAt: r.CreatedAt, ExpiresAt: r.ExpiresAt,
		Resolution: r.Resolution(), AnsweredBy: r.Votes, Undelivered: r.Undelivered(),
	}
	if seating := r.Quorum.Seating; seating != nil {
		e.Channel = seating.RoomName
	}
	e.Facts, e.sparedBy = card.FactLines(r.Findings.Facts, r.Findings.Kept), r.Findings.SparedBy
	if outcome := r.Outcome; outcome != nil {
		e.DecisionID, e.ResolvedAt, e.ResponseText = &outcome.DecisionID, &outcome.At, outcome.Text
		e.Grants, e.Granted, e.Follows, e.Cause = outcome.Grants, outcome.Granted, outcome.Follows, outcome.Cause
		e.Received = new(r.Delivered() || r.Started && outcome.Resolution == approval.Approved)
		if outcome.By != "" {
			e.DecidedBy = &outcome.By
		}
		if outcome.Picked {
			e.Choice = outcome.Text
		}
	}
	if r.ReplyInDoubt() {
		e.lostReply = "the reply may not have arrived"
	} else if r.ReplyGivenUp() {
		e.lostReply = "the reply did not arrive"
	}
	if offer := r.Effect.FormerOffer; e.Granted != "" && offer != nil {
		e.GrantCovers = offer.Covers
	} else if e.Granted != "" {
		e.GrantCovers = policy.Describe(r.GrantedScopes())
	}
	for _, text := range e.texts() {
		switch isQuestion := text == &e.Action || text == &e.Context || text == &e.Label; {
		case *text == "":
		case isQuestion && r.Masking.Applied && r.Origin.Captured(), text == &e.Details && r.Masking.Applied:
			*text = mask.Show(*text) // It was stored masked.
		default:
			*text = approval.Masked(*text)
		}
	}
	for _, choice := range r.Choices {
		e.Choices = append(e.Choices, approval.Masked(choice))
	}
	return e
}

// addGrantEnd looks up the end of the grant that the request made.
func (e *Entry) addGrantEnd(history *ledger.History) (err error) {
	if e.Granted != "" {
		e.GrantEndedAt, err = history.GrantEnd(e.ID)
	}
	return err
}

// texts lists all the free text but the choices.
func (e *Entry) texts() [19]*string {
	return [...]*string{
		&e.ClientRequestID, &e.Label, &e.Agent, &e.SessionID, &e.Project, &e.Action, &e.Context, &e.Details,
		&e.Risk, &e.Sensitive, &e.Rule, &e.RuleReason, &e.ResponseText, &e.Choice, &e.GrantCovers, &e.Undelivered,
		&e.Branch, &e.Requester, &e.Channel,
	}
}

func (e *Entry) approvedBy() []string { return Deciders(approval.Approved, e.AnsweredBy) }

// Deciders names the people whose votes brought a resolution about: all who approved,
// or the one who gave another answer.
func Deciders(resolution approval.Resolution, votes []approval.Vote) (names []string) {
	for _, vote := range votes {
		if (vote.Answer == approval.Approve) == (resolution == approval.Approved) {
			names = append(names, vote.Person)
		}
	}
	return names
}
