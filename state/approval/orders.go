package approval

import (
	"crypto/sha256"
	"slices"
	"time"
)

const (
	// RetryWindow is how long an approval of a denied call waits for the agent to try that call again.
	RetryWindow = 10 * time.Minute
	// MaxMessages is how many messages may wait for one session.
	MaxMessages = 20

	// obeyedStopLifetime frees an agent whose host reports neither the end of a turn nor a prompt.
	obeyedStopLifetime = 10 * time.Minute
	// rememberedEvents covers more events than a chat can have unconfirmed for one session.
	rememberedEvents = 32
)

// SessionID names one owner's session, in buttons and in the journal.
func SessionID(owner Owner, session Session) ID {
	sum := sha256.Sum256([]byte("session/" + owner.Key + "/" + session.Agent + "\x00" + session.ID))
	return ID(sum[:idBytes])
}

// SessionRecord is all that is stored of an agent's session.
// Its texts but the messages have a mask.Mark for each secret.
type SessionRecord struct {
	Owner   Owner        `json:"owner"`
	Session Session      `json:"session"`
	State   SessionState `json:"state"`
	Since   Instant      `json:"since"`
	HeardAt Instant      `json:"heard_at"`
	Branch  string       `json:"branch,omitzero"`
	Task    string       `json:"task,omitzero"`
	// Process is the agent's id, if the broker can see that process.
	Process       int  `json:"process,omitzero"`
	CannotStop    bool `json:"cannot_stop,omitzero"`
	CannotMessage bool `json:"cannot_message,omitzero"`
	Orders
}

// Orders are what people have asked of a session, and it has yet to collect.
type Orders struct {
	Stop     Stop      `json:"stop,omitzero"`
	Messages []Message `json:"messages,omitempty"`
	// Taken holds the messages of the last pickup, in case its reply was lost.
	Taken   Taken   `json:"taken,omitzero"`
	Retries []Retry `json:"retries,omitempty"`
	// Events are the latest chat events, and answered requests, that gave an order. A crash can bring one again.
	Events []HandledEvent `json:"events,omitempty"`
}

// Stop ends a turn. It holds for every tool call of that turn, since some agents can only have their calls denied.
type Stop struct {
	At       Instant   `json:"at"`
	By       Recipient `json:"by"`
	ObeyedAt Instant   `json:"obeyed_at,omitzero"`
}

// Message is text for a session's model. From is zero for one of the broker's own.
type Message struct {
	Text string    `json:"text"`
	From Recipient `json:"from,omitzero"`
}

// Taken is what one pickup got.
type Taken struct {
	Token string   `json:"token"`
	Texts []string `json:"texts"`
}

// Retry lets one call run that the agent's classifier had denied.
type Retry struct {
	Request     ID      `json:"request"`
	Fingerprint string  `json:"fingerprint"`
	ApprovedAt  Instant `json:"approved_at"`
}

// HandledEvent is a chat's event. Turn is set if it was passed on as the reply to that finished turn.
type HandledEvent struct {
	Event string `json:"event"`
	Turn  ID     `json:"turn,omitzero"`
}

// Stopping reports whether a stop is in force.
func (o *Orders) Stopping() bool { return o.Stop.At != 0 }

// TakeMessages hands out each message to one token only.
func (o *Orders) TakeMessages(token string) []string {
	var texts []string
	if o.Taken.Token == token {
		texts = slices.Clone(o.Taken.Texts)
	}
	for _, message := range o.Messages {
		texts = append(texts, message.Text)
	}
	if len(o.Messages) > 0 {
		o.Messages, o.Taken = nil, Taken{token, texts}
	}
	return texts
}

// SpendRetry reports whether this call may run, and does so once for each approval.
func (o *Orders) SpendRetry(fingerprint string, now Instant) (approval ID, approved bool) {
	for i, retry := range o.Retries {
		if retry.Fingerprint == fingerprint && !retry.lapsed(now) {
			o.Retries = slices.Delete(o.Retries, i, i+1)
			return retry.Request, true
		}
	}
	return ID{}, false
}

// lapsed is true too after the clock was set back.
func (r Retry) lapsed(now Instant) bool {
	return now < r.ApprovedAt || now >= r.ApprovedAt.Add(RetryWindow)
}

// DropLapsed reports whether it dropped any order.
func (o *Orders) DropLapsed(now Instant) bool {
	retries := len(o.Retries)
	o.Retries = slices.DeleteFunc(o.Retries, func(retry Retry) bool { return retry.lapsed(now) })
	if o.Stop.ObeyedAt != 0 && now >= o.Stop.ObeyedAt.Add(obeyedStopLifetime) {
		o.Stop = Stop{}
		return true
	}
	return len(o.Retries) < retries
}

// Handled finds an event that has given an order already.
func (o *Orders) Handled(event string) (HandledEvent, bool) {
	for _, handled := range slices.Backward(o.Events) {
		if handled.Event == event {
			return handled, true
		}
	}
	return HandledEvent{}, false
}

// NoteHandled remembers an event, unless its channel gives events no id.
func (o *Orders) NoteHandled(handled HandledEvent) {
	if handled.Event != "" {
		o.Events = append(o.Events[max(0, len(o.Events)+1-rememberedEvents):], handled)
	}
}

// SilentTurn is the action of a turn that only waits for a reply to some other message of its session.
const SilentTurn = "Ended"

// IsSilent reports whether the request is shown to nobody.
func (r *Request) IsSilent() bool { return r.Origin == FromTurn && r.Action == SilentTurn }
