//go:build !race

// The race detector checks the decoder's whole buffer at each read, which takes minutes for the largest event.

package hook

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/agent/claude"
	"proceed-mcp/wire/agent/cursor"
	"proceed-mcp/wire/mcp/jsonrpc"
)

func approved() approval.View { return approval.View{Resolution: approval.Approved} }

// It is not parallel, since it counts the whole process's allocations.
func TestWhatCannotBeAskedIsRefusedCheaplyInItsEventsForm(t *testing.T) {
	var keys strings.Builder
	for i := range 700_000 {
		fmt.Fprintf(&keys, `"%x":0,`, i)
	}
	deep := strings.Repeat("[", jsonrpc.MaxDepth) + strings.Repeat("]", jsonrpc.MaxDepth)
	const denied = `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"deny"`
	for name, test := range map[string]struct{ members, cause string }{
		"many folders":   {`"tool_input":{},"cwd":[` + strings.Repeat(`"",`, 2_500_000) + `""]`, "cwd"},
		"many keys":      {`"tool_input":{` + keys.String() + `"z":0}`, ""},
		"too large":      {`"tool_input":"` + strings.Repeat("x", jsonrpc.MaxBytes) + `"`, "64 MiB"},
		"deep input":     {`"tool_input":` + deep, "deep"},
		"deep elsewhere": {`"tool_input":{},"z":` + deep, "deep"},
		"two inputs":     {`"tool_input":{},"tool_input":{}`, "well-formed"},
		"not UTF-8":      {"\"tool_input\":\"\xff\"", "UTF-8"},
	} {
		event := request(test.members)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		out := answer(t, claude.Agent{}, strings.NewReader(event), approved)
		runtime.ReadMemStats(&after)
		if leftToDesk := test.cause == ""; leftToDesk && out != "" || !leftToDesk && (!strings.HasPrefix(out, denied) || !strings.Contains(out, test.cause)) {
			t.Errorf("%s: printed %q", name, out)
		}
		if spent := after.TotalAlloc - before.TotalAlloc; spent > uint64(7*len(event)+1<<20) {
			t.Errorf("%s: allocated %d bytes for an event of %d", name, spent, len(event))
		}
	}
	wrapped := `{"hook_event_name":"beforeMCPExecution","tool_name":"X","tool_input":"[` + deep + `]"}`
	if out := answer(t, cursor.Agent{}, strings.NewReader(wrapped), approved); !strings.Contains(out, `"deny"`) || !strings.Contains(out, "deep") {
		t.Errorf("deep inside a string: printed %q", out)
	}
}
