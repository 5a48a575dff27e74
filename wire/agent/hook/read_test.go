package hook

import (
	"strings"
	"testing"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/agent/claude"
	"proceed-mcp/wire/mcp/jsonrpc"
)

func request(members string) string {
	return `{"hook_event_name":"PermissionRequest","tool_name":"X",` + members + `}`
}

func TestWhatAQuestionCanShowIsAsked(t *testing.T) {
	t.Parallel()
	same := strings.Repeat("x", approval.MaxDetailsBytes-100)
	asked(t, claude.Agent{}, call("", "Edit", `{"file_path":"a","old_string":"`+same+`\na","new_string":"`+same+`\nb"}`))
	asked(t, claude.Agent{}, call("", "X", `"`+strings.Repeat(`\u0078`, len(same))+`"`))
	asked(t, claude.Agent{}, request(`"tool_input":{},"unused":"`+strings.Repeat(same, 9)+`"`))
	asked(t, claude.Agent{}, request(`"tool_input":`+strings.Repeat("[", jsonrpc.MaxDepth-1)+strings.Repeat("]", jsonrpc.MaxDepth-1)))
}
