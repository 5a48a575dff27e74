package gate_test

import (
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// arrivals is a server that notes the "text" of each call as it reads it.
type arrivals struct {
	mu    sync.Mutex
	texts []string
}

func (a *arrivals) script(request *jsonrpc.Message) string {
	if request.Method == jsonrpc.ListTools {
		return resultLine(`{"tools":[{"name":"write"},{"name":"deploy"},` + readOnlyTool + `]}`)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.texts = append(a.texts, jsonrpc.MemberText(jsonrpc.Member(request.Params, "arguments"), "text"))
	return textResultLine("ran")
}

func (a *arrivals) want(t *testing.T, texts []string) {
	t.Helper()
	a.mu.Lock()
	defer a.mu.Unlock()
	if !slices.Equal(a.texts, texts) {
		t.Fatalf("the server got %v, want %v", a.texts, texts)
	}
	a.texts = nil
}

func TestCallsThatWaitForNoPersonKeepTheirOrder(t *testing.T) {
	t.Parallel()
	for _, passedBy := range []string{"grant", "rule"} {
		t.Run(passedBy, func(t *testing.T) {
			t.Parallel()
			r, server := rigtest.Paired(t), &arrivals{}
			gate := scriptedGate(t, r, server.script, "--pass-read-only")
			if passedBy == "rule" {
				e2etest.SaveToolRules(r, `{"tool":"notes/write","then":"allow"}`)
			} else {
				gate.answered("write", "first.txt", "Allow for session")
				server.want(t, []string{""})
			}
			held := gate.call("deploy", `{"text":"held"}`)
			var texts []string
			var answers []func() string
			for n := range 90 {
				// A read needs no broker, and must not overtake the writes before it.
				tool := []string{"write", "write", "read"}[n%3]
				texts = append(texts, strconv.Itoa(n))
				answers = append(answers, gate.call(tool, fmt.Sprintf(`{"text":"%d"}`, n)))
			}
			for _, answer := range answers {
				e2etest.WantText(t, answer(), `"ran"`)
			}
			r.Tap(r.Card("held"), "Approve")
			held()
			server.want(t, append(texts, "held"))
		})
	}
}

func TestAHostedAgentsLocalCallsKeepTheirOrder(t *testing.T) {
	t.Parallel()
	r, server := rigtest.Paired(t), &arrivals{}
	file := e2etest.WriteServers(r, `{"servers":[{"server_label":"notes",NOTES,"require_approval":{"never":["read"]}}]}`,
		"scripted", serverScript(server.script).listen(t))
	e2etest.SaveToolRules(r, `{"tool":"notes/write","then":"allow"}`)
	var texts, items []string
	for n := range 40 {
		texts = append(texts, strconv.Itoa(n))
		items = append(items, e2etest.FunctionItem("call_"+texts[n], []string{"notes__write", "notes__read"}[n%2], texts[n]))
	}
	e2etest.StartHosted(r, "--servers", file).Answer(e2etest.HostedResponse("resp_1", items...))
	server.want(t, texts)
}
