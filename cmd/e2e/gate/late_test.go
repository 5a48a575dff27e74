package gate_test

import (
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/mcp/jsonrpc"
)

func TestClaudeCodeIsToldToRepeatACallBeforeItWouldBackgroundIt(t *testing.T) {
	t.Parallel()
	const inMeta = `,"_meta":{"` + jsonrpc.MetaVersion + `":"2026-07-28","` + jsonrpc.MetaCapabilities + `":{},"` + jsonrpc.MetaClient + `":{"name":"claude-code","version":"2"}}`
	for name, meta := range map[string]string{"after a handshake": "", "without one": inMeta} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			r.Env = []string{"CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS=120"}
			adapter := &lineClient{r: r, Process: r.Start("mcp")}
			gate := scriptedGate(t, r, listingServer(func(string) string { return `{"tools":[]}` }), "--max-wait", "1h")
			for client, c := range map[*lineClient]struct{ params, card, waiting, done string }{
				adapter: {`"name":"request_approval","arguments":{"client_request_id":"1","action":"Ship it","context":""}`, "Ship it", "Repeat this call", `"resolution":"approved"`},
				gate:    {`"name":"write","arguments":{"text":"Write it"}`, "Write it", "Repeat this call", `"ran"`},
			} {
				if meta == "" {
					client.shakeHands("claude-code")
				}
				repeatUntil := func(want string) {
					answer := ""
					for tries := 0; tries < 300 && !strings.Contains(answer, want); tries++ {
						answer = client.begin(jsonrpc.CallTool, "{"+c.params+meta+"}")()
					}
					e2etest.WantText(t, answer, want)
				}
				repeatUntil(c.waiting)
				r.Handled(r.Tap(r.Card(c.card), "Approve"))
				repeatUntil(c.done)
			}
		})
	}
}
