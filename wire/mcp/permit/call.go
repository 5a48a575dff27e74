package permit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/servers"
)

// Call is one call of a tool.
type Call struct {
	// Server is the server's label.
	Server, Tool    string
	Arguments, Meta jsontext.Value
	// Params is the whole of what the server gets.
	Params jsontext.Value
	// Catalog is the list by which the call is judged, once one has been fetched for it.
	Catalog *servers.Catalog
}

// ParseCall reads the params of a tools/call. It fails unless every parser would find the same tool in them.
func ParseCall(server string, params jsontext.Value) (Call, error) {
	members, err := jsonrpc.Pick(params, "name", "arguments", "_meta")
	if err != nil {
		return Call{}, fmt.Errorf("the call's params cannot be read safely: %w", err)
	}
	tool, named := jsonrpc.Text(members[0])
	if !named || tool == "" {
		return Call{}, errors.New("the call names no tool")
	}
	return Call{Server: server, Tool: tool, Arguments: members[1], Meta: members[2], Params: params}, nil
}

func errTooLarge(size int) error {
	return fault.New(fault.LimitExceeded,
		"the call's arguments are %d bytes, and the person can be shown 1 MiB; split it into smaller calls", size)
}

// Question shows the whole call but its _meta, which is the client's bookkeeping.
// A stored question is rejoined by comparing its text, so that text must stay the same from release to release.
func (c *Call) Question() (approval.Question, error) {
	question := approval.Question{Action: c.action(), Format: approval.JSON}
	if size := len(c.Params) - len(c.Meta); size > approval.MaxDetailsJSONBytes {
		return question, errTooLarge(size)
	}
	shown := jsonrpc.Replace(jsonrpc.Replace(c.Params, "name", nil), "_meta", nil)
	if others := jsonrpc.Replace(shown, "arguments", nil); len(others) > len("{}") {
		question.Context = "The call has more parameters than its arguments. All are shown."
	} else if shown = jsonrpc.Member(shown, "arguments"); shown == nil {
		shown = jsonrpc.Object()
	}
	// Formatting spells escaped letters out, keeps numbers as written, and refuses what parsers disagree on.
	if err := shown.Format(); err != nil {
		return question, fmt.Errorf("the call's arguments cannot be shown safely: %w", err)
	}
	if len(shown) > approval.MaxDetailsBytes {
		return question, errTooLarge(len(shown))
	}
	question.Details = string(jsonrpc.Indented(shown, approval.MaxDetailsBytes))
	return question, refuseCaseTwins(shown)
}

// addsInput reports whether the server gets more from the client than a tool's arguments, as when
// it has asked for more.
func (c *Call) addsInput() (adds bool) {
	_ = jsonrpc.Each(c.Params, func(name string, _ jsontext.Value) { // it was parsed before
		adds = adds || !slices.Contains([]string{"name", "arguments", "_meta", "task"}, name)
	})
	return adds
}

func (c *Call) action() string { return policy.ToolAction(c.Server, c.Tool) }

// refuseCaseTwins refuses keys that differ only in case: a person reads one value, and
// a server that ignores case may take the other.
func refuseCaseTwins(value jsontext.Value) error {
	type key struct {
		object int64
		folded string
	}
	seen := map[key]string{}
	var openedAt []int64
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value))
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		depth := decoder.StackDepth()
		switch container, tokens := decoder.StackIndex(depth); {
		case token.Kind() == '{' || token.Kind() == '[':
			openedAt = append(openedAt[:depth-1], decoder.InputOffset())
		case container == '{' && tokens%2 == 1:
			name := token.String()
			slot := key{openedAt[depth-1], strings.Map(jsonrpc.FoldCase, name)}
			if twin, taken := seen[slot]; taken {
				return fmt.Errorf("the arguments have both %.40q and %.40q, which a server may take for one key; "+
					"send only one", twin, name)
			}
			seen[slot] = name
		}
	}
}
