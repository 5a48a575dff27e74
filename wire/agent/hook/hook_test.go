package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/agent/claude"
	"proceed-mcp/wire/agent/copilot"
	"proceed-mcp/wire/agent/cursor"
	"proceed-mcp/wire/agent/gemini"
	"proceed-mcp/wire/agent/opencode"
	"proceed-mcp/wire/checkin"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// askingBroker is a broker that only answers questions.
type askingBroker struct {
	Broker
	ask func(link.Prompt) (approval.View, error)
}

func (b askingBroker) Ask(_ context.Context, prompt link.Prompt) (approval.View, error) {
	return b.ask(prompt)
}

func offline(stateDir string) *checkin.Client {
	return checkin.New(stateDir, func() (*link.Client, error) { return nil, errors.New("no broker") })
}

func runHook(t *testing.T, host agent.Host, in io.Reader, ask func(link.Prompt) (approval.View, error)) (string, error) {
	var out strings.Builder
	stateDir := filepath.Join(os.TempDir(), "no-state")
	err := Hook{
		Host: host, StateDir: stateDir, Checkin: offline(stateDir), Deadline: time.Now().Add(time.Hour), Streams: agent.Streams{In: in, Out: &out},
		Connect: func() (Broker, error) { return askingBroker{ask: ask}, nil },
	}.Answer(t.Context())
	return out.String(), err
}

func answer(t *testing.T, host agent.Host, in io.Reader, ask func() approval.View) string {
	out, _ := runHook(t, host, in, func(link.Prompt) (approval.View, error) { return ask(), nil })
	return out
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("in the reader") }

func TestAPanicAllowsNothing(t *testing.T) {
	t.Parallel()
	panics := func() approval.View { panic("in the client") }
	for _, in := range []io.Reader{panicking{}, strings.NewReader(call("", "Bash", `{"command":"ls"}`))} {
		if out := answer(t, claude.Agent{}, in, panics); !strings.Contains(out, `"permissionDecision":"deny"`) {
			t.Errorf("printed %q", out)
		}
	}
	if out := answer(t, claude.Agent{}, strings.NewReader(call("", "AskUserQuestion", `{"questions":[{"question":"a"},{"question":"b"}]}`)), panics); out != "" {
		t.Errorf("a question was not left to the desk: %q", out)
	}
}

func TestOnlyTheFiveToolsPassUnasked(t *testing.T) {
	t.Parallel()
	fromGemini := func(tool, more string) string {
		return `{"hook_event_name":"BeforeTool","tool_name":"` + tool + `","tool_input":{}` + more + `}`
	}
	fromCursor := func(tool, server string) string {
		return `{"hook_event_name":"beforeMCPExecution","tool_name":"` + tool + `","tool_input":"{}","command":"` + server + `"}`
	}
	for _, test := range []struct {
		host   agent.Host
		event  string
		passes bool
	}{
		{claude.Agent{}, call("", "mcp__proceed__request_approval", `{}`), true},
		{claude.Agent{}, call("", "mcp__proceed__write_file", `{}`), false},
		{claude.Agent{}, call("", "mcp__other__request_approval", `{}`), false},
		{claude.Agent{}, call("", "request_approval", `{}`), false},
		{gemini.Agent{}, fromGemini("mcp_proceed_get_approval", ""), true},
		{gemini.Agent{}, fromGemini("mcp_proceed_get_approval", `,"mcp_context":{"server_name":"proceed","tool_name":"get_approval"}`), true},
		{gemini.Agent{}, fromGemini("mcp_proceed_get_approval", `,"mcp_context":{"server_name":"proceed_get","tool_name":"approval"}`), false},
		{cursor.Agent{}, fromCursor("get_approval", "proceed"), true},
		{cursor.Agent{}, fromCursor("get_approval", "/my tools/proceed-mcp mcp --max-wait 50s"), true},
		{cursor.Agent{}, fromCursor("get_approval", "/bin/proceed-mcp gate -- /bin/proceed-mcp mcp"), false},
		{cursor.Agent{}, fromCursor("get_approval", "/bin/other mcp"), false},
		{copilot.Agent{}, `{"toolName":"proceed/get_approval","toolInput":{}}`, true},
		{copilot.Agent{}, `{"toolName":"proceed-get_approval","toolArgs":"{}"}`, true},
		{copilot.Agent{}, `{"toolName":"proceed-x/get_approval","toolInput":{}}`, false},
		{opencode.Agent{}, `{"hook_event_name":"permission.asked","tool_name":"proceed_get_approval","mcp_server":"proceed","tool_input":{}}`, true},
		{opencode.Agent{}, `{"hook_event_name":"permission.asked","tool_name":"proceed_get_approval","mcp_server":"proceed_get","tool_input":{}}`, false},
	} {
		out := answer(t, test.host, strings.NewReader(test.event), func() approval.View { return approval.View{Resolution: approval.Rejected} })
		if strings.Contains(out, `"allow"`) != test.passes {
			t.Errorf("%s gave %s", test.event, out)
		}
	}
}

func FuzzARejectedCallIsNeverAllowed(f *testing.F) {
	f.Add(call("/w", "Bash", `{"command":"ls"}`))
	f.Add(call("/w", "MultiEdit", `{"file_path":"a","edits":[{"old_string":"a\nb","new_string":"b"}]}`))
	f.Add(call("/w", "apply_patch", `{"command":"*** Add File: /a"}`))
	f.Add(call("/w", "AskUserQuestion", `{"questions":[{"question":"a","options":[{"label":"b"},{"label":"c"}]}]}`))
	f.Fuzz(func(t *testing.T, text string) {
		out := answer(t, claude.Agent{}, strings.NewReader(text), func() approval.View { return approval.View{Resolution: approval.Rejected} })
		denied := strings.Contains(out, `:"deny"`) && !strings.Contains(out, "internal error")
		read := &agent.Event{}
		_ = read.Read(claude.Agent{}, strings.NewReader(text))
		leftToDesk := out == "" && (read.Tool == "AskUserQuestion" || read.Kind != agent.BeforeTool && read.Kind != agent.UnknownEvent)
		if !denied && !leftToDesk && !strings.Contains(text, "mcp__proceed__") {
			t.Errorf("printed %q", out)
		}
	})
}

func TestEveryButtonOfAQuestionAnswersIt(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("long ", 20)
	for _, test := range []struct {
		labels        []string
		several       bool
		hint, answers string
	}{
		{nil, false, "Approve answers “Yes”", "Yes"},
		{[]string{"a"}, true, "Approve picks", "a"},
		{[]string{"a", "b"}, true, "To pick several, use Respond", "b"},
		{[]string{"Option 2", long}, false, "2. " + long, long},
		{strings.Fields("a b c d e f g h i"), false, "has no button", "h"},
	} {
		var options [][]byte
		for _, label := range test.labels {
			options = append(options, jsonrpc.Object(jsonrpc.Field{Name: "label", Value: jsonrpc.Quote(label)}))
		}
		event := call("", "AskUserQuestion", fmt.Sprintf(`{"questions":[{"question":"q","multiSelect":%t,"options":%s}]}`, test.several, jsonrpc.Array(options)))
		card := asked(t, claude.Agent{}, event)
		out := answer(t, claude.Agent{}, strings.NewReader(event), func() approval.View {
			if len(card.Choices) == 0 {
				return approval.View{Resolution: approval.Approved}
			}
			last := &card.Choices[len(card.Choices)-1]
			return approval.View{Resolution: approval.Responded, Choice: last, ResponseText: last}
		})
		if !strings.Contains(card.Context, test.hint) || !strings.Contains(out, `"answers":{"q":"`+test.answers+`"}`) {
			t.Errorf("%+v gave %s", card, out)
		}
	}
}
