//go:build interop && linux

package interop_test

import (
	"fmt"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
)

func TestInteropClaudeCodeAtAnAddress(t *testing.T) {
	if outsideJail(t, "@anthropic-ai/claude-code@2.1.358") {
		return
	}
	d := newDesk(t, `"name":"Bash"`)
	address := d.ReserveAddress()
	d.Stop(d.Broker())
	d.Serve("--listen", address)
	token := d.NewAPI("", "default").Token
	gate := d.Start("gate", "--listen", "127.0.0.1:0", "--servers", e2etest.WriteServers(d.Rig, `{"servers":[{"server_label":"notes",NOTES}]}`))
	entry := func(url string) string {
		return fmt.Sprintf(`{"type":"http","url":%q,"headers":{"Authorization":"Bearer %s"}}`, url, token)
	}
	d.put("servers.json", `{"mcpServers":{"notes":%s,"proceed":%s}}`,
		entry(d.Expect(gate.Stdout, `ready on (\S+)\n`)[1]), entry("http://"+address+"/mcp"))
	d.model.plan("far-task",
		toolCall{Name: "mcp__notes__write", Input: `{"text":"a rejected note"}`},
		toolCall{Name: "mcp__notes__write", Input: `{"text":"an approved note"}`},
		toolCall{Name: "mcp__proceed__request_approval", Input: `{"client_request_id":"1","action":"Ship it?","context":""}`})
	claude := d.Program("claude", "-p", "far-task", "--mcp-config", d.Home+"/servers.json", "--allowedTools", "mcp__notes,mcp__proceed")
	claude.Env = append(claude.Env, "ANTHROPIC_BASE_URL="+d.modelURL, "ANTHROPIC_API_KEY=made-up",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "ENABLE_TOOL_SEARCH=false")
	claude.Stdin = strings.NewReader("")
	running := d.Launch(claude)
	d.Tap(d.Card("a rejected note"), "Reject")
	d.Tap(d.Card("an approved note"), "Approve")
	d.Respond(d.Card("Ship it?"), "After lunch")
	e2etest.WantText(t, d.Wait(running).Stdout, turnEnd("far-task"))
	d.wantHeard("wrote an approved note")
	d.wantHeard("After lunch")
	e2etest.WantNotes(t, d.Rig, "an approved note\n")
}
