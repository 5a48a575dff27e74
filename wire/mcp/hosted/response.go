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
	// problem refuses an item that can be answered but not trusted.
	problem error
}

func parseTurn(value jsontext.Value) (*turn, error) {
	members, err := jsonrpc.Pick(value, "id", "object", "output", "required_action",
		"status", "error", "last_error", "incomplete_details", "conversation", "store")
	if err != nil {
		return nil, err
	}
	id, _ := jsonrpc.Text(members[0])
	object, _ := jsonrpc.Text(members[1])
	t, items := &turn{id: id, classic: object == "thread.run" || members[3].Kind() == '{'}, members[2]
	t.status, _ = jsonrpc.Text(members[4])
	t.failure, t.unstored = failureOf(members[5], members[6], members[7]), members[9].Kind() == 'f'
	conversation, _ := jsonrpc.Text(members[8])
	t.conversation = cmp.Or(conversation, jsonrpc.MemberText(members[8], "id"))
	if t.classic {
		items = jsonrpc.Member(jsonrpc.Member(members[3], "submit_tool_approval"), "tool_calls")
	}
	switch {
	case id == "":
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
	members, problem := jsonrpc.Pick(value, "type", "id", "call_id", "server_label", "name", "status", "arguments")
	text := func(i int) string {
		found, _ := jsonrpc.Text(members[i])
		return found
	}
	entry := item{kind: text(0), id: text(1), callID: text(2), server: text(3), name: text(4), arguments: members[6]}
	if t.classic {
		entry.kind = classicApproval
	} else if entry.kind != approvalRequest && entry.kind != functionCall {
		return nil
	}
	switch status := text(5); {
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
	// Compacting proves that this is one whole value, which can add nothing to the params around it.
	if arguments.Compact() != nil || arguments.Kind() != '{' {
		return permit.Call{}, errors.New("the call's arguments are not a JSON object")
	}
	return permit.ParseCall(server, jsonrpc.Object(
		jsonrpc.Field{Name: "name", Value: jsonrpc.Quote(tool)},
		jsonrpc.Field{Name: "arguments", Value: arguments},
		jsonrpc.Field{Name: "_meta", Value: meta},
	))
}
