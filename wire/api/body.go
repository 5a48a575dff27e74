package api

import (
	"bytes"
	"math"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/tools"
)

// body is that of a PUT. Null counts as absent.
type body struct {
	Action    string   `json:"action"`
	Context   string   `json:"context"`
	Details   string   `json:"details"`
	Choices   []string `json:"choices"`
	Tool      *Tool    `json:"tool"`
	Command   string   `json:"command"`
	Link      string   `json:"link"`
	Requester *string  `json:"requester"`
	Approvers []string `json:"approvers"`
	Approvals *int     `json:"approvals"`
	Seconds   *float64 `json:"expires_in_seconds"`
}

// Tool is a tool call as its caller gives it.
type Tool struct {
	Server    string         `json:"server"`
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
}

// Declare gives the same text however the arguments were spaced or ordered, so that a retried job rejoins its card.
func (t *Tool) Declare() (*approval.Tool, error) {
	arguments := jsontext.Value(policy.Canonical(t.Arguments))
	if arguments.Kind() != '{' || !arguments.IsValid() {
		return nil, fault.New(fault.InvalidArgument,
			"the tool's arguments must be one JSON object, with no key given twice")
	}
	const mostToIndent = approval.MaxDetailsBytes / 2
	indented := string(jsonrpc.Indented(arguments, mostToIndent))
	return &approval.Tool{Server: t.Server, Name: t.Name, Arguments: indented}, nil
}

func parseBody(key string, text []byte) (*approval.Question, error) {
	given, err := tools.Decode[body](bytes.TrimPrefix(text, []byte("\uFEFF")), "the body", "/openapi.json")
	if err != nil {
		return nil, err
	}
	question := &approval.Question{
		Origin: approval.FromAPI, ClientRequestID: key, LifetimeMillis: approval.DefaultLifetime.Milliseconds(),
		Action: given.Action, Context: given.Context, Details: given.Details, Choices: given.Choices,
		Approvers: given.Approvers,
		Declared:  approval.Declared{Command: given.Command, Link: given.Link},
	}
	if seconds, most := given.Seconds, approval.MaxAPILifetime.Seconds(); seconds != nil {
		if *seconds != math.Trunc(*seconds) || *seconds < 1 || *seconds > most {
			return nil, fault.New(fault.InvalidArgument, "expires_in_seconds must be an integer from 1 to %.0f", most)
		}
		question.LifetimeMillis = int64(*seconds) * time.Second.Milliseconds()
	}
	if err := question.SetRequester(given.Requester); err != nil {
		return nil, err
	}
	if given.Approvals != nil {
		question.Approvals = *given.Approvals
		if question.Approvals < 1 {
			return nil, fault.New(fault.InvalidArgument, "approvals must be 1 or more")
		}
	}
	if given.Approvers != nil && len(given.Approvers) == 0 {
		return nil, fault.New(fault.InvalidArgument, "approvers is empty; name somebody, or leave it out")
	}
	if given.Tool != nil {
		question.Tool, err = given.Tool.Declare()
	}
	if err != nil {
		return nil, err
	}
	return question, question.Validate()
}
