package approval

import (
	"slices"
	"strings"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/mask"
)

// TelegramState is how far a question got on its way to Telegram.
// It is a released key of results, derived from the posts.
type TelegramState string

// TelegramNotApplicable means that Telegram was not asked.
const (
	TelegramPending       TelegramState = "pending"
	TelegramSent          TelegramState = "sent"
	TelegramFailed        TelegramState = "failed"
	TelegramNotApplicable TelegramState = "not_applicable"
)

// telegramStateChannel is the channel that the key telegram_state is about.
const telegramStateChannel = "telegram"

// View is the public form of a request, shared by the tools, status --json and ask --json.
type View struct {
	SchemaVersion   int           `json:"schema_version"`
	Handle          string        `json:"request_handle"`
	ID              ID            `json:"request_id"`
	ClientRequestID string        `json:"client_request_id"`
	OwnerID         string        `json:"owner_id"`
	Label           string        `json:"session_label"`
	Action          string        `json:"action"`
	Context         string        `json:"context"`
	CreatedAt       Instant       `json:"created_at"`
	ExpiresAt       Instant       `json:"expires_at"`
	Resolution      Resolution    `json:"resolution"`
	DecisionID      *string       `json:"decision_id"`
	ResolvedAt      *Instant      `json:"resolved_at"`
	ResponseText    *string       `json:"response_text"`
	Choice          *string       `json:"choice"`
	DecidedBy       *Decider      `json:"decided_by"`
	AnsweredBy      []Vote        `json:"answered_by"`
	TelegramState   TelegramState `json:"telegram_state"`
	DeliveryState   DeliveryState `json:"delivery_state"`
	DeliveryError   *fault.Error  `json:"delivery_error"`

	// The keys below are left out unless they have something to say.
	Requester       string `json:"requester,omitzero"`
	ApprovalsNeeded int    `json:"approvals_needed,omitzero"`
	Rule            string `json:"rule,omitzero"`
	RuleReason      string `json:"rule_reason,omitzero"`
	Grants          []ID   `json:"grants,omitempty"`
	Cause           Cause  `json:"cause,omitzero"`
	// Claimed is only in the view of a request with a key.
	Claimed *bool `json:"claimed,omitzero"`
	// Details is only in the view of one request that status shows.
	Details string `json:"details,omitzero"`
	// Whereabouts is only in the view of a pending request that status reads, and is never printed as JSON.
	Whereabouts *Whereabouts `json:"whereabouts,omitzero"`
}

// View shows what is stored.
func (r *Request) View() View {
	view := View{
		SchemaVersion: 1, Handle: r.Handle, ID: r.ID, ClientRequestID: r.ClientRequestID,
		OwnerID: r.Owner.ID, Label: r.Label, Action: r.Action, Context: r.Context,
		CreatedAt: r.CreatedAt, ExpiresAt: r.ExpiresAt, Resolution: r.Resolution(),
		AnsweredBy: withoutAccounts(r.Votes), Requester: r.RequestedBy(),
		TelegramState: r.telegramState(), DeliveryState: DeliveryNotApplicable,
		Rule: mask.Show(r.Effect.Rule), RuleReason: mask.Show(r.Effect.Reason),
	}
	if r.HasMarks() {
		view.Label, view.Action, view.Context = mask.Show(r.Label), mask.Show(r.Action), mask.Show(r.Context)
	}
	if r.Quorum.Needed() > 1 {
		view.ApprovalsNeeded = r.Quorum.Needed()
	}
	if r.Origin == FromAPI {
		view.Claimed = new(r.Started)
	}
	outcome := r.Outcome
	if outcome == nil {
		return view
	}
	view.DecisionID, view.ResolvedAt, view.DeliveryState = &outcome.DecisionID, &outcome.At, r.Delivery
	view.Grants, view.Cause = outcome.Grants, outcome.Cause
	if outcome.By != "" {
		view.DecidedBy = &outcome.By
	}
	if outcome.Resolution == Responded {
		view.ResponseText = &outcome.Text
	}
	if outcome.Picked {
		view.Choice = new(mask.Show(outcome.Text))
		view.ResponseText = view.Choice
	}
	if cause := r.Undelivered(); cause != "" {
		view.DeliveryError = &fault.Error{Code: fault.NotDelivered, Message: neverArrived + cause}
	} else if r.Delivery == DeliveryBlocked {
		view.DeliveryError = fault.New(fault.NotDelivered,
			"the waiting call ended before it received the outcome; get_approval returns it")
	}
	return view
}

func withoutAccounts(votes []Vote) []Vote {
	votes = slices.Clone(votes)
	for i := range votes {
		votes[i].Account = ""
	}
	return votes
}

// Undelivered says why a request ended without reaching anybody, or is empty.
// A send that was under way may have arrived since.
func (r *Request) Undelivered() string {
	if r.Outcome == nil || len(r.Posts) > 0 {
		return ""
	}
	return r.Outcome.Undelivered
}

// MaskedView is View for a person who looks at the history, with every secret masked.
func (r *Request) MaskedView(audience *Audience) View {
	view := audience.View(r)
	view.Label, view.Action, view.Context = Masked(r.Label), Masked(r.Action), Masked(r.Context)
	if view.ResponseText != nil {
		view.ResponseText = new(Masked(*view.ResponseText))
	}
	if view.Choice != nil {
		view.Choice = view.ResponseText
	}
	return view
}

// Masked returns a stored text as a person may see it, whether or not it was masked before it was stored.
func Masked(stored string) string { return mask.Text(mask.Show(stored)) }

// View adds the channels' health to what is stored.
func (a *Audience) View(r *Request) View {
	view := r.View()
	if !r.Pending() {
		return view
	}
	view.DeliveryError = a.Obstacle(r)
	if hindrance := a.Hindrance(r); view.DeliveryError == nil && hindrance != (Trouble{}) {
		view.DeliveryError = fault.New(fault.NotDelivered, "%s", hindrance.Advice())
	}
	for _, to := range a.Recipients(r) {
		switch {
		case to.Channel != telegramStateChannel:
		case r.PostedTo(to):
			view.TelegramState = TelegramSent
			return view
		case a.trouble(r, to).Lasting:
			view.TelegramState = TelegramFailed
		default:
			view.TelegramState = TelegramPending
		}
	}
	return view
}

const neverArrived = "the question never reached the person: "

func (r *Request) telegramState() TelegramState {
	switch {
	case slices.ContainsFunc(r.Posts, func(post Post) bool { return post.Channel == telegramStateChannel }),
		r.Outcome != nil && r.Outcome.By == telegramStateChannel:
		return TelegramSent
	case slices.ContainsFunc(r.Refusals, func(refusal Refusal) bool { return refusal.Channel == telegramStateChannel }):
		return TelegramFailed
	default:
		return TelegramNotApplicable
	}
}

// NeverArrived reports whether the request ended without reaching anybody. DeliveryError then says why.
func (v *View) NeverArrived() bool {
	return v.DeliveryError != nil && strings.HasPrefix(v.DeliveryError.Message, neverArrived)
}

// Reason tells a model, in a sentence or two, why an action that was not approved must not run.
func (v *View) Reason() string {
	switch {
	case v.Resolution == Approved:
		return ""
	case v.NeverArrived():
		return "This action is not approved, because " + v.DeliveryError.Message +
			". Tell the person, and do not work around it."
	case v.Resolution == Rejected && v.DecidedBy != nil && *v.DecidedBy == ByRule:
		return strings.TrimSpace("The person's rules forbid this action (" + v.Rule +
			"). Do not try it another way. " + v.RuleReason)
	case v.Resolution == Rejected:
		return "The person rejected this action. Do not try it another way."
	case v.Resolution == Responded:
		return "The person did not approve this action, and answered: " + *v.ResponseText
	case v.Resolution == Expired && len(v.AnsweredBy) > 0:
		return "Too few people approved before the deadline, so this action is not approved."
	case v.Resolution == Expired:
		return "Nobody answered before the deadline, so this action is not approved."
	case v.Cause != "" && v.Cause != Withdrawn:
		return "The question was withdrawn (" + v.Cause.Words() + "), so this action is not approved."
	case v.Resolution == Cancelled:
		return "The question was withdrawn, so this action is not approved."
	default:
		return "The person has not answered yet, so this action is not approved."
	}
}
