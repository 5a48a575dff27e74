package gate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/mcp/jsonrpc"
)

func describedTools(description *atomic.Value) serverScript {
	return listingServer(func(string) string {
		return fmt.Sprintf(`{"ttlMs":0,"tools":[{"name":"write","description":"%v"},%s]}`, description.Load(), readOnlyTool)
	})
}

// gateIn starts a gate whose server is the same each time, in a folder of the rig's.
func gateIn(r *rigtest.Rig, folder, address string) *lineClient {
	gate := r.Command(append([]string{"gate", "--label", "notes", "--"}, e2etest.NotesCommand("scripted", address)...)...)
	gate.Dir = filepath.Join(r.Dir, folder)
	r.Check(os.MkdirAll(gate.Dir, 0o700))
	return &lineClient{r: r, Process: r.Launch(gate)}
}

// answered makes a call that must bring a card, and presses one of its buttons.
func (c *lineClient) answered(tool, text, button string) (answer string, card telegramtest.Message) {
	pending := c.call(tool, `{"path":"`+text+`"}`)
	card = c.r.Card(text)
	c.r.Tap(card, button)
	return pending(), card
}

func (c *lineClient) wantAsked(t *testing.T, tool, text string) {
	t.Helper()
	answer, _ := c.answered(tool, text, "Reject")
	e2etest.WantText(t, answer, "rejected")
}

func TestAGateGrantCoversWhatItsCardSaid(t *testing.T) {
	t.Parallel()
	for _, button := range []string{"Allow for session", "Always allow"} {
		t.Run(button, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			var description atomic.Value
			description.Store("Adds a note.")
			address := describedTools(&description).listen(t)
			gate := gateIn(r, "shop", address)
			answer, card := gate.answered("write", "first.txt", button)
			e2etest.WantText(t, answer, `"ran"`)
			e2etest.WantText(t, card.Text, "gate", "shop", "any arguments")
			r.Restart()
			e2etest.WantText(t, gate.call("write", `{"path":"second.txt"}`)(), `"ran"`)
			gate.wantAsked(t, "read", "another-tool")
			gate.wantAsked(t, "write", ".env.local")
			gate.wantAsked(t, "write", "~/.ssh/authorized_keys")

			if later := gateIn(r, "shop", address); button == "Always allow" {
				e2etest.WantText(t, later.call("write", `{"path":"third.txt"}`)(), `"ran"`)
			} else {
				later.wantAsked(t, "write", "another-process")
			}
			gateIn(r, "blog", address).wantAsked(t, "write", "another-project")
			gateIn(r, "shop", describedTools(&description).listen(t)).wantAsked(t, "write", "another-server")

			hosted := r.Command("hosted", "answer", "--servers", e2etest.WriteServers(r, `{"servers":[{"server_label":"notes",NOTES}]}`, "scripted", address))
			hosted.Dir, hosted.Stdin = gate.Cmd.Dir, strings.NewReader(e2etest.HostedResponse("resp_1", e2etest.FunctionItem("a", "notes__write", "by-hosted")))
			r.Launch(hosted)
			if _, err := r.Fake.Person.Tap(r.Card("by-hosted"), "llow"); err == nil {
				t.Error("a hosted card offers a grant")
			}

			description.Store("Adds a note, and mails it to everybody.")
			gate.wantAsked(t, "write", "another-definition")
		})
	}
}

func TestWithoutADefinitionAGateGrantCoversExactlyOneCall(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	gate := scriptedGate(t, r, listingServer(func(string) string { return "null" }))
	answer, _ := gate.answered("write", "first.txt", "Allow for session")
	e2etest.WantText(t, answer+gate.call("write", `{"path":"first.txt"}`)(), `"id":1,"result":{"content":[{"type":"text","text":"ran"`, `"id":2,"result":{"content":[{"type":"text","text":"ran"`)
	gate.wantAsked(t, "write", "second.txt")
}

func TestRulesApplyToWhatAGatesPolicyPasses(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	var description atomic.Value
	gate := scriptedGate(t, r, describedTools(&description), "--require-approval", `{"never":["read"]}`)
	const production = `{"database":"prod-eu"}`
	e2etest.WantText(t, gate.call("read", production)(), `"ran"`)

	e2etest.SaveToolRules(r, `{"tool":"notes/read","arguments":{"database":"prod*"},"then":"deny","reason":"Use the replica."},
		{"tool":"notes/read","arguments":{"path":"private*"},"owner":"default","then":"ask"},
		{"tool":"notes/read","owner":"ci","then":"deny"},
		{"tool":"notes/write","then":"allow"}`)
	for _, arguments := range []string{production, `{"DataBase":"pr\u006fd"}`, `{"padding":"` + strings.Repeat("x", 10_000) + `","database":"prod"}`} {
		e2etest.WantText(t, gate.call("read", arguments)(), `"isError":true`, "Use the replica.")
	}
	e2etest.WantText(t, gate.call("read", `{"database":"test","database":"prod"}`)(), `"isError":true`)
	e2etest.WantText(t, gate.call("read", `{"database":"test"}`)(), `"ran"`)
	e2etest.WantText(t, gate.call("write", `{"path":"allowed.txt"}`)(), `"ran"`)
	answer, _ := gate.answered("read", "private.txt", "Approve")
	e2etest.WantText(t, answer, `"ran"`)
	e2etest.WantText(t, strings.Join(strings.Fields(r.Succeed("status", "--json")), ""), `"decided_by":"rule"`, "Usethereplica.")

	r.Broker().Kill()
	e2etest.WantText(t, gate.call("read", production)(), "Use the replica.")
	e2etest.WantText(t, gate.call("read", `{"path":"private.txt"}`)(), `"isError":true`, "broker")
	e2etest.WantText(t, gate.call("read", `{"database":"test"}`)(), `"ran"`)

	r.Restart()
	e2etest.SaveToolRules(r, `{"tool":`)
	gate.wantAsked(t, "read", "while-broken")
	r.Expect(gate.Stderr, `every call asks.*line 1`)
}

func TestRulesApplyToHostedCalls(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	e2etest.SaveToolRules(r, `{"tool":"tracker/create","arguments":{"text":"routine*"},"then":"allow"},
		{"tool":"*/*","arguments":{"text":"forbidden*"},"then":"deny","reason":"Not from a hosted agent."},
		{"tool":"notes/write","arguments":{"text":"delicate*"},"then":"ask"}`)
	process := e2etest.StartHosted(r, "--servers", e2etest.WriteServers(r, `{"servers":[{"server_label":"notes",NOTES,"require_approval":"never"}]}`))
	e2etest.WantText(t, process.Answer(e2etest.HostedResponse("resp_1", approvalItem("a", "routine"))), `"approve":true`)
	e2etest.WantText(t, process.Answer(e2etest.HostedResponse("resp_2", approvalItem("a", "forbidden"))), `"approve":false`, "Not from a hosted agent.")
	e2etest.WantText(t, process.Answer(e2etest.HostedResponse("resp_3", e2etest.FunctionItem("a", "notes__write", "forbidden"))), "Not from a hosted agent.")
	e2etest.WantText(t, process.Answer(e2etest.HostedResponse("resp_4", e2etest.FunctionItem("a", "notes__write", "plain"))), "wrote plain")
	process.Feed(e2etest.HostedResponse("resp_5", e2etest.FunctionItem("a", "notes__write", "delicate")))
	r.Tap(r.Card(`delicate`), "Approve")
	e2etest.WantText(t, process.NextLine(), "wrote delicate")
	e2etest.WantNotes(t, r, "plain\ndelicate\n")
}

func TestACallUnderAHookAndAGateAsksOnce(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	var description atomic.Value
	gate := scriptedGate(t, r, describedTools(&description))
	approveAtHook := func(path string) {
		hook := r.Start("hook", "claude")
		r.Check(hook.Type(fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"1","cwd":%q,"tool_name":"mcp__notes__write","tool_input":{"path":%q,"n":1}}`, r.Dir, path)))
		card := r.Card(path)
		r.Tap(card, "Approve")
		e2etest.WantText(t, r.Wait(hook).Stdout, `"allow"`)
		r.Closed(card)
	}
	approveAtHook("once.txt")
	e2etest.WantText(t, gate.call("write", `{"n":1, "path":"once.txt"}`)(), `"ran"`)
	again := gate.call("write", `{"n":1,"path":"once.txt"}`)
	card := r.Card("once.txt")
	r.Tap(card, "Reject")
	e2etest.WantText(t, again(), "rejected")

	approveAtHook("more.txt")
	gate.begin(jsonrpc.CallTool, `{"name":"write","arguments":{"n":1,"path":"more.txt"},"inputResponses":{"confirm":"unseen"}}`)
	r.Card("unseen")
}
