package approval

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"proceed-mcp/state/fault"
)

// Limits of one question. Lengths count Unicode scalars.
const (
	MaxAction          = 1000
	MaxContext         = 1000
	MaxLabel           = 128
	MaxClientRequestID = 128
	MaxDetailsBytes    = 1 << 20
	MinChoices         = 2
	MaxChoices         = 8
	MaxChoice          = 64
	MaxApprovers       = 100
	MaxLifetime        = 24 * time.Hour
	MaxAPILifetime     = 7 * MaxLifetime
	DefaultLifetime    = time.Hour
)

// MaxDetailsJSONBytes is the most JSON that could shrink to fit the details: an escape is six times its letter.
const MaxDetailsJSONBytes = 8 * MaxDetailsBytes

// Origin is the interface through which a question came.
type Origin string

// The origins. The last three are requests that hold up no action of a caller.
const (
	FromTool   Origin = "tool"
	FromAsk    Origin = "ask"
	FromGate   Origin = "gate"
	FromHook   Origin = "hook"
	FromHosted Origin = "hosted"
	FromAPI    Origin = "api" // the HTTP API, and ask with a key

	FromTurn   Origin = "turn"   // an agent has finished, and takes a reply
	FromNotify Origin = "notify" // a message that needs no answer
	FromPeople Origin = "people" // the broker asks whether a person may join or leave
)

// Bound reports whether a request belongs to its process and ends with it.
func (o Origin) Bound() bool {
	return o != FromTool && o != FromHosted && o != FromAPI && o != FromPeople
}

// Captured reports whether the text was taken from an agent's call, and not written for a person to read.
func (o Origin) Captured() bool {
	return o == FromGate || o == FromHook || o == FromHosted || o == FromTurn
}

// IsMessage reports whether the request asks for no approval. Lists of questions leave it out.
func (o Origin) IsMessage() bool { return o == FromTurn || o == FromNotify }

// Format says how details are best shown.
type Format string

// The formats of details. The zero value is plain text.
const (
	Text    Format = ""
	Command Format = "command"
	Diff    Format = "diff"
	JSON    Format = "json"
)

// Question is what a caller asks. It never changes once asked.
type Question struct {
	Origin          Origin   `json:"origin"`
	ClientRequestID string   `json:"client_request_id"`
	Action          string   `json:"action"`
	Context         string   `json:"context,omitzero"`
	Details         string   `json:"details,omitzero"`
	Format          Format   `json:"format,omitzero"`
	Choices         []string `json:"choices,omitempty"`
	LifetimeMillis  int64    `json:"lifetime_ms"`
	// Approvers and Approvals are what the caller asked for. Terms.Quorum is what the broker decided.
	Approvers []string `json:"approvers,omitempty"`
	Approvals int      `json:"approvals,omitzero"`
	Declared
	// Requester is who the caller says that it asks for: a person's name, or a chat account's id or e-mail address.
	// That can only take a voter away.
	Requester string `json:"requester,omitzero"`
}

// Lifetime is the time from creation to the deadline.
func (q *Question) Lifetime() time.Duration {
	return time.Duration(q.LifetimeMillis) * time.Millisecond
}

// Texts lists everything in the question that a caller wrote.
func (q *Question) Texts() []string {
	return slices.Concat([]string{q.ClientRequestID, q.Action, q.Context, q.Details}, q.Choices, q.declaredTexts())
}

// Size is the number of bytes of text that the question holds.
func (q *Question) Size() int {
	size := 0
	for _, text := range q.Texts() {
		size += len(text)
	}
	return size
}

// sameSettings compares all of two questions but their texts.
func (q *Question) sameSettings(other *Question) bool {
	// A hosted request is identified by its content alone, since a later process may run with another --expires.
	sameLifetime := q.LifetimeMillis == other.LifetimeMillis || q.Origin == FromHosted
	return sameLifetime && q.Origin == other.Origin && q.Format == other.Format &&
		q.Requester == other.Requester && q.Approvals == other.Approvals && slices.Equal(q.Approvers, other.Approvers)
}

// Validate names the first field that is out of bounds.
func (q *Question) Validate() error {
	if size := len(q.Details) + q.declaredSize(); size > MaxDetailsBytes {
		return fault.New(fault.LimitExceeded, "the details are %d bytes, and a question can show %d (1 MiB); "+
			"split the action into smaller ones", size, MaxDetailsBytes)
	}
	return cmp.Or(
		q.validateKind(),
		q.validateID(),
		validateText("action", q.Action, 1, MaxAction),
		validateText("context", q.Context, 0, MaxContext),
		validateText("details", q.Details, 0, MaxDetailsBytes),
		q.validateChoices(),
		q.validateApprovers(),
		q.validateDeclared(),
	)
}

// ValidateLabel checks a session label. An empty one stands for the owner's label.
func ValidateLabel(label string) error {
	if label == "" {
		return nil
	}
	return validateText("session_label", label, 1, MaxLabel)
}

func (q *Question) validateKind() error {
	origins := []Origin{FromTool, FromAsk, FromGate, FromHook, FromHosted, FromAPI, FromTurn, FromNotify, FromPeople}
	switch {
	case !slices.Contains(origins, q.Origin):
		return fault.New(fault.InvalidArgument, "the question has an unknown origin")
	case !slices.Contains([]Format{Text, Command, Diff, JSON}, q.Format):
		return fault.New(fault.InvalidArgument, "the details have an unknown format")
	case q.LifetimeMillis < 1 || q.LifetimeMillis > MaxAPILifetime.Milliseconds() ||
		q.Lifetime() > MaxLifetime && q.Origin != FromAPI:
		return fault.New(fault.InvalidArgument, "a question must expire within 24 hours, or 7 days if it has a key")
	}
	return nil
}

func (q *Question) validateChoices() error {
	if q.Choices == nil {
		return nil
	}
	if len(q.Choices) < MinChoices || len(q.Choices) > MaxChoices {
		return fault.New(fault.InvalidArgument, "choices must have %d to %d labels, not %d", MinChoices,
			MaxChoices, len(q.Choices))
	}
	for i, label := range q.Choices {
		if err := validateText("each label in choices", label, 1, MaxChoice); err != nil {
			return err
		}
		if slices.Contains(q.Choices[:i], label) {
			return fault.New(fault.InvalidArgument, "choices must differ from each other")
		}
	}
	return nil
}

func (q *Question) validateApprovers() error {
	if q.Approvals < 0 || q.Approvals > MaxApprovers || len(q.Approvers) > MaxApprovers {
		return fault.New(fault.InvalidArgument, "a question can have 1 to %d approvers and approvals", MaxApprovers)
	}
	if q.Approvals > 1 && q.Choices != nil {
		return fault.New(fault.InvalidArgument,
			"a choice approves nothing, so it cannot need several approvals; leave one of them out")
	}
	return cmp.Or(ValidateNames(q.Approvers...), validateRequester(q.Requester))
}

func validateRequester(requester string) error {
	const (
		longest  = 254
		alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.+'@"
	)
	if len(requester) > longest || strings.TrimLeft(requester, alphabet) != "" || strings.HasPrefix(requester, "@") {
		return fault.New(fault.InvalidArgument,
			"a requester is a paired person's name, or a Slack e-mail address or member id")
	}
	return nil
}

const idAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

func (q *Question) validateID() error {
	if q.Origin == FromAPI {
		return ValidateKey(q.ClientRequestID)
	}
	if strings.TrimLeft(q.ClientRequestID, idAlphabet) != "" {
		return fault.New(fault.InvalidArgument,
			"client_request_id must be 1 to %d of the characters A-Z, a-z, 0-9, _ and -", MaxClientRequestID)
	}
	return validateText("client_request_id", q.ClientRequestID, 1, MaxClientRequestID)
}

// ValidateKey checks the name under which a caller of the API asks. It is the request's client_request_id too.
func ValidateKey(key string) error {
	if strings.TrimLeft(key, idAlphabet+".:") != "" || strings.Trim(key, ".") == "" {
		return fault.New(fault.InvalidArgument,
			"the key must be 1 to %d of the characters A-Z, a-z, 0-9, _, -, . and :", MaxClientRequestID)
	}
	return validateText("the key", key, 1, MaxClientRequestID)
}

func validateText(field, text string, least, most int) error {
	switch length := utf8.RuneCountInString(text); {
	case !utf8.ValidString(text):
		return fault.New(fault.InvalidArgument, "%s must be UTF-8 text", field)
	case length < least || length > most:
		return fault.New(fault.InvalidArgument, "%s must be %d to %d characters, not %d", field, least, most, length)
	case containsCapability(text):
		return fault.New(fault.InvalidArgument, "%s contains a request capability; leave it out, it is a secret", field)
	}
	return nil
}
