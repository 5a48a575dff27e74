package tools

import (
	"cmp"
	"errors"
	"math"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

const leastLifetime = time.Minute

type prepareArguments struct {
	Label *string `json:"session_label"`
}

type requestArguments struct {
	Handle          *string  `json:"request_handle"`
	Capability      *string  `json:"request_capability"`
	ClientRequestID string   `json:"client_request_id"`
	Action          string   `json:"action"`
	Context         *string  `json:"context"`
	Seconds         *float64 `json:"expires_in_seconds"` // 60.0 is an integer to JSON Schema
	Choices         []string `json:"choices"`
}

type ticketArguments struct {
	ID         string `json:"request_id"`
	Capability string `json:"request_capability"`
}

type acknowledgeArguments struct {
	ticketArguments
	DecisionID string `json:"decision_id"`
}

// Decode words its own errors, since a library's would quote the value.
// They call the object whole, and point to its schema.
func Decode[Arguments any](raw []byte, whole, schema string) (*Arguments, error) {
	arguments := new(Arguments)
	if len(raw) == 0 {
		return arguments, nil
	}
	err := json.Unmarshal(raw, arguments, json.RejectUnknownMembers(true))
	if err == nil {
		return arguments, nil
	}
	problem, where := "has the wrong type", jsontext.Pointer("")
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		where = wrong.JSONPointer
	} else if malformed, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		problem, where = "is given twice, or is not valid Unicode or JSON", malformed.JSONPointer
	}
	if errors.Is(err, json.ErrUnknownName) {
		problem = "is not an argument of this call"
	}
	return nil, fault.New(fault.InvalidArgument, "%s %s; see %s", cmp.Or(fieldAt(where), whole), problem, schema)
}

func fieldAt(where jsontext.Pointer) string {
	for name := range where.Tokens() {
		return shortened(name)
	}
	return ""
}

// shortened leaves too little of a name for it to be a capability.
func shortened(name string) string {
	const most = 24
	if runes := []rune(name); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return name
}

func (a *requestArguments) question() (approval.Question, error) {
	seconds := approval.DefaultLifetime.Seconds()
	if a.Seconds != nil {
		seconds = *a.Seconds
	}
	switch {
	case a.Context == nil:
		return approval.Question{},
			fault.New(fault.InvalidArgument, "context is required: 0 to %d characters", approval.MaxContext)
	case (a.Handle == nil) != (a.Capability == nil):
		return approval.Question{},
			fault.New(fault.InvalidArgument, "request_handle and request_capability go together; give both or neither")
	case seconds != math.Trunc(seconds) || seconds < leastLifetime.Seconds() ||
		seconds > approval.MaxLifetime.Seconds():
		return approval.Question{}, fault.New(fault.InvalidArgument, "expires_in_seconds must be an integer from "+
			"%.0f to %.0f", leastLifetime.Seconds(), approval.MaxLifetime.Seconds())
	}
	question := approval.Question{
		Origin: approval.FromTool, ClientRequestID: a.ClientRequestID, Action: a.Action, Context: *a.Context,
		Choices: a.Choices, LifetimeMillis: int64(seconds) * time.Second.Milliseconds(),
	}
	return question, question.Validate()
}

func (a *ticketArguments) id() (approval.ID, error) {
	id, err := approval.ParseID(a.ID)
	if err != nil {
		return id, err
	}
	return id, approval.ValidateCapability(a.Capability)
}
