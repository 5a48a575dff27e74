//go:build interop && linux

package interop_test

import (
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestInteropClaudeCodeGainsToolsAtALogin(t *testing.T) {
	if outsideJail(t, "@anthropic-ai/claude-code@2.1.358") {
		return
	}
	remote := e2etest.StartGuardedNotes(t, e2etest.GuardSettings{}, mcp.StreamableHTTPOptions{})
	d := newDesk(t, `"name":"Bash"`)
	file := e2etest.GuardedServers(d.Rig, remote.URL, "always")
	d.put(".claude.json", `{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":["made-up"]},"projects":{%q:{"hasTrustDialogAccepted":true}},
		"mcpServers":{"tracker":{"command":%q,"args":["gate","--servers",%q,"--state-dir",%q]}}}`, d.project, d.Binary, file, d.StateDir)
	d.open("ANTHROPIC_BASE_URL=" + d.modelURL + " ANTHROPIC_API_KEY=made-up CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 ENABLE_TOOL_SEARCH=false claude --permission-mode manual --allowedTools mcp__tracker")
	promptUntilHeard := func(text string) {
		d.until("the model to hear of "+text, func() bool {
			d.prompt()
			d.finishTurn()
			return d.model.hasHeard(text)
		})
	}
	d.step("the model learns the command", func() {
		d.see("manual mode")
		promptUntilHeard("proceed-mcp login --servers")
	})
	d.step("the tools arrive without a restart", func() {
		e2etest.SignIn(d.t, d.Rig, "--servers", file)
		promptUntilHeard("mcp__tracker__write")
		d.prompt(toolCall{Name: "mcp__tracker__write", Input: `{"text":"signed in"}`})
		d.Tap(d.Card("signed in"), "Approve")
		d.finishTurn()
		d.wantHeard("wrote signed in")
	})
	d.step("exits", func() {
		d.press("/exit")
		d.pressFor("Enter", "manual mode")
		d.see("EXITED")
	})
}
