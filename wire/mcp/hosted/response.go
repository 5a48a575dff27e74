package hosted

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/permit"
)

const maxItems = 40_000

// The types of item that ask for something. The last is the classic form's.
const (
	approvalRequest = "mcp_approval_request"
	functionCall    = "function_call"
	classicApproval = "mcp"
)

// turn is a response, or a classic run.
type turn struct {
	id      string
	classic bool
	items   []item
	// failure is the provider's reason for a status other than completed.
	status, failure string
	conversation    string
	unstored        bool
}

// item is one request in a turn.
type item struct {
	kind, id, callID, server, name string
	arguments                      jsontext.Value
	// problem is why the item is refused without asking. It is nil for a sound one.
	problem error
}

func parseTurn(value jsontext.Value) (*turn, error) {
	m, err := pick(value, "id", "object", "output", "required_action", "status", "error", "last_error",
		"incomplete_details", "conversation", "store")
	if err != nil {
		return nil, err
	}
	failure := cmp.Or(jsonrpc.MemberText(m["error"], "message"), jsonrpc.MemberText(m["last_error"], "message"),
		jsonrpc.MemberText(m["incomplete_details"], "reason"))
	t := &turn{
		id:           m.text("id"),
		classic:      m.text("object") == "thread.run" || m["required_action"].Kind() == '{',
		status:       m.text("status"),
		failure:      fmt.Sprintf("%.500s", failure),
		conversation: cmp.Or(m.text("conversation"), jsonrpc.MemberText(m["conversation"], "id")),
		unstored:     m["store"].Kind() == 'f',
	}
	items := m["output"]
	if t.classic {
		items = jsonrpc.Member(jsonrpc.Member(m["required_action"], "submit_tool_approval"), "tool_calls")
	}
	switch {
	case t.id == "":
		return nil, errors.New(`it has no "id"`)
	case items.Kind() != '[' && (t.classic || t.checkStatus() != nil):
		return t, nil
	case items.Kind() != '[':
		return nil, errors.New(`it has no "output" list`)
	}
	_ = jsonrpc.Each(items, func(_ string, value jsontext.Value) { // Pick has checked its syntax
		if err == nil && value.Kind() == '{' {
			err = t.add(value)
		}
	})
	return t, err
}

func (t *turn) add(value jsontext.Value) error {
	m, problem := pick(value, "type", "id", "call_id", "server_label", "name", "status", "arguments")
	entry := item{
		kind: m.text("type"), id: m.text("id"), callID: m.text("call_id"), server: m.text("server_label"),
		name: m.text("name"), arguments: m["arguments"],
	}
	if t.classic {
		entry.kind = classicApproval
	} else if entry.kind != approvalRequest && entry.kind != functionCall {
		return nil
	}
	switch status := m.text("status"); {
	case entry.kind == functionCall && entry.callID == "":
		return errors.New(`a function_call in it has no "call_id"`)
	case entry.kind != functionCall && entry.id == "":
		return errors.New(`an approval request in it has no "id"`)
	case len(t.items) == maxItems:
		return fault.New(fault.LimitExceeded, "it has more than %d calls", maxItems)
	case problem != nil:
		entry.problem = fmt.Errorf("the item cannot be read safely: %w", problem)
	case entry.kind != functionCall && (entry.server == "" || entry.name == ""):
		entry.problem = errors.New("the item does not name its server and its tool")
	case entry.kind == functionCall && (status == "in_progress" || status == "incomplete"):
		entry.problem = errors.New("the model did not finish writing the call")
	}
	t.items = append(t.items, entry)
	return nil
}

// key names an item across processes.
func (t *turn) key(i *item) string { return fmt.Sprintf("%q %q", t.id, cmp.Or(i.id, i.callID)) }

// call turns an item into the call that it stands for.
func (i *item) call(server, tool string, meta jsontext.Value) (permit.Call, error) {
	arguments := i.arguments.Clone()
	if text, quoted := jsonrpc.Text(arguments); quoted {
		arguments = jsonrpc.Trim([]byte(text))
	}
	if len(arguments) == 0 {
		arguments = jsonrpc.Object()
	}
	// Compact fails unless this is exactly one value, so the text cannot add members to the params around it.
	if arguments.Compact() != nil || arguments.Kind() != '{' {
		return permit.Call{}, errors.New("the call's arguments are not a JSON object")
	}
	return permit.ParseCall(server, jsonrpc.Object(
		jsonrpc.Field{Name: "name", Value: jsonrpc.Quote(tool)},
		jsonrpc.Field{Name: "arguments", Value: arguments},
		jsonrpc.Field{Name: "_meta", Value: meta},
	))
}
