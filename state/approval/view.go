package approval

import "proceed-mcp/state/fault"

// TelegramState is how far a question got on its way to Telegram.
type TelegramState string

// TelegramNotApplicable means that Telegram was not asked.
const (
	TelegramPending       TelegramState = "pending"
	TelegramSent          TelegramState = "sent"
	TelegramFailed        TelegramState = "failed"
	TelegramNotApplicable TelegramState = "not_applicable"
)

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
	TelegramState   TelegramState `json:"telegram_state"`
	DeliveryState   DeliveryState `json:"delivery_state"`
	DeliveryError   *fault.Error  `json:"delivery_error"`
}

// View shows what is stored. The broker adds what only it knows: live calls and the channels' health.
func (r *Request) View() View {
	view := View{
		SchemaVersion: 1, Handle: r.Handle, ID: r.ID, ClientRequestID: r.ClientRequestID,
		OwnerID: r.Owner.ID, Label: r.Label, Action: r.Action, Context: r.Context,
		CreatedAt: r.CreatedAt, ExpiresAt: r.ExpiresAt, Resolution: r.Resolution(),
		TelegramState: r.telegramState(), DeliveryState: DeliveryNotApplicable,
	}
	outcome := r.Outcome
	if outcome == nil {
		return view
	}
	view.DecisionID, view.ResolvedAt, view.DeliveryState = &outcome.DecisionID, &outcome.At, r.Delivery
	if outcome.By != "" {
		view.DecidedBy = &outcome.By
	}
	if outcome.Resolution == Responded {
		view.ResponseText = &outcome.Text
	}
	if outcome.Picked {
		view.Choice = &outcome.Text
	}
	if r.Delivery == DeliveryBlocked {
		view.DeliveryError = errHandOver
	}
	return view
}

var errHandOver = fault.New(fault.NotDelivered, "the waiting call ended before it received the outcome; get_approval returns it")

func (r *Request) telegramState() TelegramState {
	switch {
	case len(r.Cards) > 0 || r.Outcome != nil && r.Outcome.By == ByTelegram:
		return TelegramSent
	case r.Refusal != "":
		return TelegramFailed
	default:
		return TelegramNotApplicable
	}
}

// Reason tells a model, in one sentence, why an action that was not approved must not run.
func (v *View) Reason() string {
	switch v.Resolution {
	case Rejected:
		return "The person rejected this action. Do not try it another way."
	case Responded:
		return "The person did not approve this action, and answered: " + *v.ResponseText
	case Expired:
		return "Nobody answered before the deadline, so this action is not approved."
	case Cancelled:
		return "The question was withdrawn, so this action is not approved."
	case Pending:
		return "The person has not answered yet, so this action is not approved."
	default:
		return ""
	}
}
