//go:build interop && linux

package interop_test

import (
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// lateAnswer is past the two minutes after which Claude Code moves a call to the background.
const lateAnswer = 130 * time.Second

// approvesLate runs Claude Code with one server, configured by hand and with no --max-wait. The model makes
// its call twice, as it does when told to repeat it. The approval must reach it as that call's ordinary result.
func approvesLate(t *testing.T, args []string, call toolCall, card, result string) {
	t.Parallel()
	if outsideJail(t, "@anthropic-ai/claude-code@2.1.358") {
		return
	}
	d := newDesk(t, `"name":"Bash"`)
	server, err := json.Marshal(append([]string{"--state-dir", d.StateDir}, args...))
	d.Check(err)
	d.put(".claude.json", `{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":["made-up"]},
		"projects":{%q:{"hasTrustDialogAccepted":true}},"mcpServers":{"late":{"command":%q,"args":%s}}}`, d.project, d.Binary, server)
	d.put(".claude/settings.json", `{"permissions":{"allow":["mcp__late"]}}`)
	d.open("ANTHROPIC_BASE_URL=" + d.modelURL + " ANTHROPIC_API_KEY=made-up CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 ENABLE_TOOL_SEARCH=false claude --permission-mode manual")
	d.step("an approval after 130 s is an ordinary result", func() {
		d.see("manual mode")
		d.prompt(call, call)
		asked := d.Card(card)
		time.Sleep(lateAnswer)
		d.Tap(asked, "Approve")
		d.finishTurn()
		results := d.model.toolResults()
		if len(results) != 2 || !strings.Contains(results[0], "Repeat this call") || !strings.Contains(results[1], result) {
			d.t.Errorf("the model's calls got %q", results)
		}
		cards := 0
		for _, message := range d.Fake.Messages() {
			cards += min(1, strings.Count(message.Text, card))
		}
		if cards != 1 {
			d.t.Errorf("the person got %d cards", cards)
		}
	})
}

// toolResults lists the results in the last request that an Anthropic model got.
func (m *scriptedModel) toolResults() (results []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var request struct {
		Messages []struct {
			Content jsontext.Value `json:"content"`
		} `json:"messages"`
	}
	_ = json.Unmarshal([]byte(m.heard[len(m.heard)-1]), &request) // the caller finds no results
	for _, message := range request.Messages {
		_ = jsonrpc.Each(message.Content, func(_ string, block jsontext.Value) { // plain text has no blocks
			if jsonrpc.Member(block, "tool_use_id") != nil {
				results = append(results, string(jsonrpc.Member(block, "content")))
			}
		})
	}
	return results
}

func TestInteropLateApprovalThroughTheTools(t *testing.T) {
	approvesLate(t, []string{"mcp"}, toolCall{Name: "mcp__late__request_approval", Input: askInput}, "Ship the shop", `\"resolution\":\"approved\"`)
}

func TestInteropLateApprovalThroughTheGate(t *testing.T) {
	approvesLate(t, append([]string{"gate", "--"}, e2etest.NotesCommand("plain")...), toolCall{Name: "mcp__late__write", Input: `{"text":"a late note"}`}, "a late note", "wrote a late note")
}
