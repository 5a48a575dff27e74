package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// inShop moves an event to a project that exists.
func inShop(r *rigtest.Rig, event string) string {
	shop := filepath.Join(r.Home, "shop")
	r.Check(os.MkdirAll(filepath.Join(shop, ".git"), 0o700))
	return strings.ReplaceAll(event, `"/w/shop"`, string(jsonrpc.Quote(shop)))
}

// running is the point's event for another command, in a project that exists.
func (p hookPoint) running(r *rigtest.Rig, command string) string {
	return strings.Replace(inShop(r, p.event), `"make"`, string(jsonrpc.Quote(command)), 1)
}

func saveHookRules(r *rigtest.Rig, rules string) {
	r.Check(os.WriteFile(filepath.Join(r.StateDir, "rules.json"), []byte(`{"rules":[`+rules+`]}`), 0o600))
}

// eachGuard runs a test for the event that comes before a tool, in each host.
func eachGuard(t *testing.T, test func(t *testing.T, point hookPoint)) {
	for name, point := range hookPoints() {
		if !point.atDesk {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t, point)
			})
		}
	}
}

func wantSilence(t *testing.T, result rig.Result) {
	t.Helper()
	if result != (rig.Result{}) {
		t.Errorf("want silence; got %v", result)
	}
}

func TestGuardStopsOnlyWhatMatters(t *testing.T) {
	t.Parallel()
	eachGuard(t, func(t *testing.T, point hookPoint) {
		r := rigtest.New(t)
		guard := func(command string) *rig.Process {
			return startHook(r, point.running(r, command), point.host, "--guard")
		}
		for _, command := range []string{"ls", "go test ./... | tail", "git push"} {
			wantSilence(t, r.Wait(guard(command))) // There is not even a state folder yet.
		}
		r.Init()
		r.Serve()
		r.Pair()

		hook := guard("cd . && git status && git push --force")
		card := r.Card("git status")
		if start := string([]rune(card.Text)[:100]); !strings.Contains(start, "git push --force") || !strings.Contains(start, point.host) || !strings.Contains(start, "shop") {
			t.Errorf("the card begins %q", start)
		}
		r.Tap(card, "Reject")
		wantVerdict(t, r.Wait(hook), fmt.Sprintf(point.deny, "The person rejected this action. Do not try it another way."))

		saveHookRules(r, `{"command":"make deploy","then":"ask"},{"command":"git push","then":"deny","reason":"Open a pull request."},{"action":"*friday*","then":"ask"}`)
		wantSilence(t, r.Wait(guard("make test")))
		for _, command := range []string{"make deploy", "echo friday"} {
			hook = guard(command)
			r.Tap(r.Card(command), "Approve")
			wantVerdict(t, r.Wait(hook), point.allow)
		}

		wantText(t, r.Wait(guard("git push")).Stdout, `"deny"`, "Open a pull request.")
		wantText(t, r.Succeed("status", "--json"), `"decided_by":"rule"`)
		r.Stop(r.Broker())
		wantText(t, r.Wait(guard("git push")).Stdout, `"deny"`, "Open a pull request.")
	})
}

func TestGuardThatCannotAskLetsNothingRunUnasked(t *testing.T) {
	t.Parallel()
	eachGuard(t, func(t *testing.T, point hookPoint) {
		r := rigtest.New(t)
		r.Init()
		guard := func(command string) string {
			return r.Feed(point.running(r, command), "hook", point.host, "--guard").Stdout
		}
		fallback := `:"deny"`
		if point.host == "claude" || point.host == "gemini" || point.host == "copilot" {
			fallback = `:"ask"`
		}
		wantText(t, guard("git push --force"), fallback)
		wantText(t, guard("git push --force "+strings.Repeat("x", 3<<20)), fallback)

		saveHookRules(r, `{"command":"make a","then":"ask","approvers":["ana"]},{"command":"make b","then":"ask","approvals":2}`)
		wantText(t, guard("make a"), `:"deny"`)
		wantText(t, guard("make b"), `:"deny"`)
		saveHookRules(r, `{"command":"make a","then":"maybe"}`)
		wantText(t, guard("ls"), fallback)
	})
}

func TestGuardAsksWhileItsRulesHaveAMistake(t *testing.T) {
	t.Parallel()
	r, point := rigtest.Paired(t), hookPoints()["claude pretool"]
	hook := startHook(r, hookPoints()["claude request"].running(r, "ls"), "claude")
	r.Tap(r.Card("Run: ls"), "Always")
	r.Wait(hook)
	saveHookRules(r, "\n{oops}")
	hook = startHook(r, point.running(r, "ls -l"), "claude", "--guard")
	card := r.Card("Run: ls -l")
	wantText(t, card.Text, "line 2")
	r.Tap(card, "Approve")
	wantVerdict(t, r.Wait(hook), point.allow)
}

func TestGuardJudgesEveryKindOfTool(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	saveHookRules(r, `{"edit":"db/**","then":"deny"},{"fetch":"bad.example","then":"deny"},{"tool":"my-db/drop_all","then":"deny"}`)
	copilot := func(tool, input string) string {
		return fmt.Sprintf(`{"sessionId":"s","cwd":"/w/shop","toolName":%q,"toolArgs":%s}`, tool, input)
	}
	const patch = `"*** Begin Patch\n*** Update File: a\n*** Move to: db/a\n*** End Patch"`
	for host, events := range map[string][]string{
		"claude": {
			hookEvent("PreToolUse", "Write", `{"file_path":"db/a","content":"`+strings.Repeat("x", 3<<20)+`"}`),
			hookEvent("PreToolUse", "NotebookEdit", `{"notebook_path":"db/a","new_source":""}`),
			hookEvent("PreToolUse", "Monitor", `{"command":"date > db/a"}`),
			hookEvent("PreToolUse", "WebFetch", `{"url":"https://bad.example/","prompt":"Go"}`),
			hookEvent("PreToolUse", "mcp__my-db__drop_all", `{}`),
		},
		"codex": {hookEvent("PreToolUse", "apply_patch", `{"command":`+patch+`}`)},
		"gemini": {
			hookEvent("BeforeTool", "replace", `{"file_path":"db/a","old_string":"a","new_string":"b"}`),
			hookEvent("BeforeTool", "run_shell_command", `{"command":"date > a","dir_path":"db/"}`),
			hookEvent("BeforeTool", "web_fetch", `{"prompt":"Compare https://go.dev with https://bad.example/"}`),
			`{"mcp_context":{"server_name":"my-db","tool_name":"drop_all"},` + hookEvent("BeforeTool", "mcp_x", `{}`)[1:],
		},
		"cursor": {
			hookEvent("preToolUse", "Delete", `{"file_path":"db/a"}`), hookEvent("preToolUse", "Write", `{"path":"db/a","contents":""}`),
			`{"mcp_server_name":"my-db",` + hookEvent("beforeMCPExecution", "drop_all", `"{}"`)[1:],
		},
		"copilot": {
			copilot("create", `"{\"path\":\"db/a\",\"file_text\":\"\"}"`), copilot("apply_patch", patch),
			copilot("str_replace_editor", `{"command":"insert","path":"db/a","insert_line":1,"new_str":"b"}`),
			copilot("web_fetch", `{"url":"https://bad.example/"}`), copilot("my-db-drop_all", `{}`),
		},
		"opencode": {
			hookEvent("tool.execute.before", "write", `{"filePath":"db/a","content":""}`),
			hookEvent("tool.execute.before", "apply_patch", `{"patchText":`+patch+`}`),
			hookEvent("tool.execute.before", "bash", `{"command":"date > a","workdir":"db/"}`),
			`{"mcp_server":"my-db",` + hookEvent("tool.execute.before", "my-db_drop_all", `{}`)[1:],
		},
	} {
		for _, event := range events {
			event = inShop(r, event)
			if result := r.Feed(event, "hook", host, "--guard"); !strings.Contains(result.Stdout, "rules forbid") {
				t.Errorf("%s, %.200s: %v", host, event, result)
			}
			wantSilence(t, r.Feed(strings.NewReplacer("db/", "src/", "bad.", "good.", "drop_all", "list").Replace(event), "hook", host, "--guard"))
		}
	}
}

func TestGuardJudgesCodexsPatchOnce(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("its commands count as PowerShell")
	}
	r := rigtest.New(t)
	r.Init()
	saveHookRules(r, `{"edit":"**/db/**","then":"deny"}`)
	const patch = "apply_patch <<'END'\n*** Begin Patch\n*** Add File: db/a\n+$(date)\n*** End Patch\nEND\n"
	guard := func(line string) rig.Result {
		return r.Feed(inShop(r, hookShell("PreToolUse", line)), "hook", "codex", "--guard")
	}
	// These come again as the patch tool.
	for _, line := range []string{patch, "cd . && " + patch} {
		wantSilence(t, guard(line))
	}
	for _, line := range []string{
		patch + "go test", "date && " + patch, "cd .; " + patch, "cd $(pwd) && " + patch, "A=1 " + patch,
		strings.Replace(patch, "<<'END'", "<<END", 1), strings.Replace(patch, "<<'END'", "<<'END' >out", 1),
	} {
		if result := guard(line); !strings.Contains(result.Stdout, "deny") {
			t.Errorf("%q: %v", line, result)
		}
	}
}

func TestCodexsModelDoesNotChooseTheProject(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	transcript := filepath.Join(r.Dir, "rollout.jsonl")
	r.Check(os.WriteFile(transcript, []byte(inShop(r, `{"type":"session_meta","payload":{"id":"s","cwd":"/w/shop"}}`)), 0o600))
	guard := func(folder string) rig.Result {
		r.Check(os.MkdirAll(filepath.Join(r.Home, folder, "old"), 0o700))
		return r.Feed(fmt.Sprintf(`{"hook_event_name":"PreToolUse","transcript_path":%q,"cwd":%q,"tool_name":"Bash","tool_input":{"command":"rm -rf old"}}`,
			transcript, filepath.Join(r.Home, folder)), "hook", "codex", "--guard")
	}
	wantSilence(t, guard("shop/sub"))
	wantText(t, guard("Documents").Stdout, `"deny"`)
}

func TestHereSendsTheGuardsQuestionToTheDesk(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	hook := startHook(r, hookPoints()["claude pretool"].running(r, "git push -f"), "claude", "--guard")
	card := r.Card("git push -f")
	r.Say("/here")
	wantText(t, r.Wait(hook).Stdout, `"permissionDecision":"ask"`)
	r.Closed(card)
	startHook(r, hookPoints()["codex pretool"].running(r, "git reset --hard"), "codex", "--guard") // Codex cannot be made to prompt.
	r.Card("git reset --hard")
}

func TestAPromptThatCannotBeDeliveredGoesBackToTheDesk(t *testing.T) {
	t.Parallel()
	r, points := rigtest.Paired(t), hookPoints()
	r.Fake.Fail("sendMessage", telegramtest.Refuse(http.StatusBadGateway, "Bad Gateway"))
	start := func(name, flag string) *rig.Process {
		return startHook(r, points[name].running(r, "git push -f"), points[name].host, flag, "--expires=2s")
	}
	prompt, guard, withoutDesk := start("codex request", "--owner=default"), start("claude pretool", "--guard"), start("codex pretool", "--guard")
	wantVerdict(t, r.Wait(prompt), "")
	wantText(t, r.Wait(guard).Stdout, `"permissionDecision":"ask"`)
	wantText(t, r.Wait(withoutDesk).Stdout, `"permissionDecision":"deny"`, "Telegram")
}

func TestOneApprovalPassesTheGuardAndThePromptOnce(t *testing.T) {
	t.Parallel()
	points := hookPoints()
	const copilot = `{"sessionId":"s","cwd":"/w/shop",`
	tests := map[string]struct{ host, before, prompt, shown string }{
		"copilot's edit": {"copilot", copilot + `"toolName":"create","toolArgs":{"path":".env","file_text":"A=1"}}`,
			copilot + `"toolName":"edit","toolInput":{"file_path":".env","diff":"@@\n+A=1"}}`, ".env"},
	}
	for _, host := range []string{"claude", "codex", "copilot", "opencode"} {
		push := strings.NewReplacer("make", "git push -f")
		test := tests[host]
		test.host, test.before, test.prompt, test.shown = host, push.Replace(points[host+" pretool"].event), push.Replace(points[host+" request"].event), "git push -f"
		tests[host] = test
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			hook := startHook(r, inShop(r, test.before), test.host, "--guard")
			card := r.Card(test.shown)
			r.Tap(card, "Approve")
			r.Wait(hook)
			r.Closed(card)
			wantVerdict(t, r.Feed(inShop(r, test.prompt), "hook", test.host), points[test.host+" request"].allow)
			startHook(r, inShop(r, test.prompt), test.host)
			r.Card(test.shown)
		})
	}
}

func TestACallUnderTwoHooksAndAGateAsksOnce(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	saveHookRules(r, `{"tool":"notes/write","then":"ask"}`)
	event := func(name string) string { return inShop(r, hookEvent(name, "mcp__notes__write", `{"text":"once"}`)) }
	hook := startHook(r, event("PreToolUse"), "claude", "--guard")
	card := r.Card("once")
	r.Tap(card, "Approve")
	r.Wait(hook)
	r.Closed(card)
	wantVerdict(t, r.Feed(event("PermissionRequest"), "hook", "claude"), hookPoints()["claude request"].allow)
	gate := openGate(r, rig.NewestProtocol)
	wantText(t, gate.Call("write", noteText{"once"}).Text, "wrote once")
	gate.Begin("write", noteText{"once"})
	r.Card("once")
	wantNotes(t, r, "once\n")
}

func TestChangesAsksAboutAllThatGeminisRecipeFrees(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	start := func(tool, input string) *rig.Process {
		return startHook(r, inShop(r, hookEvent("BeforeTool", tool, input)), "gemini", "--guard", "--changes")
	}
	if runtime.GOOS != "windows" { // There the shell is PowerShell, of which no line counts as reading.
		wantSilence(t, r.Wait(start("run_shell_command", `{"command":"ls | head"}`)))
	}
	wantSilence(t, r.Wait(start("read_file", `{"file_path":"a.go"}`)))
	for shown, call := range map[string][2]string{
		"Run: make":                {"run_shell_command", `{"command":"make"}`},
		"Run: cat /etc/hosts":      {"run_shell_command", `{"command":"cat /etc/hosts"}`},
		"Write a.go (+1 line)":     {"write_file", `{"file_path":"a.go","content":"x"}`},
		"Edit b.go (+1 -1 lines)":  {"replace", `{"file_path":"b.go","old_string":"a","new_string":"b"}`},
		"Fetch https://go.dev/doc": {"web_fetch", `{"prompt":"Sum up https://go.dev/doc please"}`},
		"Use web_fetch":            {"web_fetch", `{"urls":["go.dev"]}`},
	} {
		start(call[0], call[1])
		r.Card(shown)
	}
}

func TestApprovingAPlanCanGrantItsEdits(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	request := func(tool, input string) *rig.Process {
		return startHook(r, inShop(r, hookEvent("PermissionRequest", tool, input)), "claude")
	}
	hook := request("ExitPlanMode", `{"plan":"Tidy up"}`)
	r.Tap(r.Card("Tidy up"), "Allow for session")
	wantText(t, r.Wait(hook).Stdout, `"allow"`, `"plan":"Tidy up"`)
	wantVerdict(t, r.Wait(request("Write", `{"file_path":"a.go","content":"x"}`)), hookPoints()["claude request"].allow)
	request("Write", `{"file_path":".env","content":"x"}`)
	r.Card("Write .env")
	request("ExitPlanMode", `{"plan":"Rewrite it all"}`)
	r.Card("Rewrite it all")
}
