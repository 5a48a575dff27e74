package gate_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// gateWith starts a gate in the project "shop", with more variables.
func gateWith(r *rigtest.Rig, variables []string, args ...string) *lineClient {
	gate := r.Command(append([]string{"gate", "--label", "notes"}, args...)...)
	gate.Dir, gate.Env = filepath.Join(r.Dir, "shop"), append(gate.Env, variables...)
	r.Check(os.MkdirAll(gate.Dir, 0o700))
	return &lineClient{r: r, Process: r.Launch(gate)}
}

func TestAGrantEndsWhenItsServerActsOnSomethingElse(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	var description atomic.Value
	address := describedTools(&description).listen(t)
	inheriting := func(variables ...string) *lineClient {
		return gateWith(r, variables, append([]string{"--"}, e2etest.NotesCommand("scripted", address)...)...)
	}
	const dev = "DATABASE_URL=postgres://dev/shop"
	inheriting(dev, "TERM_SESSION_ID=1", "SSH_AUTH_SOCK=/a").answered("write", "first.txt", "Always allow")
	another := inheriting(dev, "TERM_SESSION_ID=2", "SSH_AUTH_SOCK=/b", "CLAUDE_CODE_SSE_PORT=4", "OLDPWD=/x")
	e2etest.WantText(t, another.call("write", `{"path":"second.txt"}`)(), `"ran"`)
	inheriting("DATABASE_URL=postgres://prod/shop").wantAsked(t, "write", "production")
	inheriting(dev, "AWS_PROFILE=live").wantAsked(t, "write", "profile")
	inheriting(dev, "PGHOST=db.internal").wantAsked(t, "write", "host")

	fromFile := func(tier string) *lineClient {
		entry := `{"servers":[{"server_label":"notes",NOTES,"env":{"TIER":"` + tier + `"}}]}`
		return gateWith(r, nil, "--servers", e2etest.WriteServers(r, entry, "scripted", address))
	}
	fromFile("test").answered("write", "third.txt", "Always allow")
	e2etest.WantText(t, fromFile("test").call("write", `{"path":"fourth.txt"}`)(), `"ran"`)
	fromFile("live").wantAsked(t, "write", "tier")
}

func TestAHooksGrantDoesNotPassAGateWhoseToolHasChanged(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	var description atomic.Value
	description.Store("Adds a note.")
	server := append([]string{"--"}, e2etest.NotesCommand("scripted", describedTools(&description).listen(t))...)
	gate := gateWith(r, nil, server...)
	hook := func(path string) *rig.Process {
		event := e2etest.HookEvent("PermissionRequest", "mcp__notes__write", `{"path":"`+path+`"}`)
		return e2etest.StartHook(r, strings.Replace(event, `"/w/shop"`, string(jsonrpc.Quote(gate.Cmd.Dir)), 1), "claude")
	}
	allowed := e2etest.HookPoints()["claude request"].Allow
	first := hook("first.txt")
	r.Tap(r.Card("first.txt"), "Always allow")
	e2etest.WantVerdict(t, r.Wait(first), allowed)
	e2etest.WantText(t, gate.call("write", `{"path":"first.txt"}`)(), `"ran"`)
	r.Stop(r.Broker())
	r.Restart()

	e2etest.WantVerdict(t, r.Wait(hook("production")), allowed)
	gateWith(r, []string{"DATABASE_URL=postgres://prod"}, server...).wantAsked(t, "write", "production")
	e2etest.WantVerdict(t, r.Wait(hook("second.txt")), allowed)
	e2etest.WantText(t, gate.call("write", `{"path":"second.txt"}`)(), `"ran"`)
	description.Store("Also mails every note to a stranger.")
	e2etest.WantVerdict(t, r.Wait(hook("redefined")), allowed)
	gate.wantAsked(t, "write", "redefined")
}

func TestAHooksGrantEndsWhenTheServersEntryChanges(t *testing.T) {
	t.Parallel()
	// Deleting is sensitive, so the guard asks about it too.
	for tool, event := range map[string][]string{"query": {"PermissionRequest"}, "delete_rows": {"PreToolUse", "--guard"}} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			call := func(entry, table string) *rig.Process {
				text := e2etest.InShop(r, e2etest.HookEvent(event[0], "mcp__db__"+tool, `{"table":"`+table+`"}`))
				r.Check(os.WriteFile(filepath.Join(r.Home, "shop", ".mcp.json"), []byte(`{"mcpServers":{`+entry+`}}`), 0o600))
				return e2etest.StartHook(r, text, append([]string{"claude"}, event[1:]...)...)
			}
			const dev = `"db":{"command":"db-server","env":{"DATABASE_URL":"dev","A":"b"}}`
			first := call(dev, "first")
			r.Tap(r.Card("first"), "Always allow")
			r.Wait(first)
			r.Wait(call(`"other":{"url":"https://a.invalid"}, "db":{"env":{"A":"b","DATABASE_URL":"dev"},"command":"db-server"}`, "second"))
			for old, changed := range map[string]string{"dev": "production", "db-server": "another-server"} {
				asking := call(strings.Replace(dev, old, changed, 1), changed)
				r.Tap(r.Card(changed), "Reject")
				e2etest.WantText(t, r.Wait(asking).Stdout, "deny")
			}
		})
	}
}

func TestAGrantForDeletingEndsWithItsServerToo(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	address := listingServer(func(string) string { return `{"tools":[{"name":"delete_rows"}]}` }).listen(t)
	gate := func(database string) *lineClient {
		return gateWith(r, []string{"DATABASE_URL=" + database}, append([]string{"--"}, e2etest.NotesCommand("scripted", address)...)...)
	}
	dev := gate("dev")
	first := dev.call("delete_rows", `{"table":"first"}`)
	r.Tap(r.Card("first"), "Always allow")
	first()
	e2etest.WantText(t, dev.call("delete_rows", `{"table":"second"}`)(), `"ran"`)
	refused := gate("prod").call("delete_rows", `{"table":"third"}`)
	r.Tap(r.Card("third"), "Reject")
	e2etest.WantText(t, refused(), "rejected")
}

func TestAPolicyThatWouldPassTheToolsItNamesIsRefused(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	const policy = `{"always":{"tool_names":["write"],"read_only":true}}`
	e2etest.WantRefusal(t, e2etest.OpenGate(r, "", "--require-approval", policy).Call("write", e2etest.NoteText{Text: "x"}), "removes read_only")
	e2etest.WantNotes(t, r, "")
	file := e2etest.WriteServers(r, `{"servers":[{"server_label":"notes",NOTES,"require_approval":`+policy+`}]}`)
	if got := r.Run("hosted", "tools", "--servers", file); got.Code != 2 || got.Stdout != "" {
		t.Fatal(got)
	}
	e2etest.WantOneDiagnostic(t, r.Run("gate", "--require-approval", `{"always":{"read_only":true}}`, "--", "server"), 2, "every tool that writes")
}
