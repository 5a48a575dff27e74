package hook_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// eachGuard runs a test for the event that comes before a tool, in each host.
func eachGuard(t *testing.T, test func(t *testing.T, point e2etest.HookPoint)) {
	for name, point := range e2etest.HookPoints() {
		if !point.AtDesk {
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
	eachGuard(t, func(t *testing.T, point e2etest.HookPoint) {
		r := rigtest.New(t)
		guard := func(command string) *rig.Process {
			return e2etest.StartHook(r, point.Running(r, command), point.Host, "--guard")
		}
		for _, command := range []string{"ls", "go test ./... | tail", "git push origin topic"} {
			wantSilence(t, r.Wait(guard(command))) // There is not even a state folder yet.
		}
		r.Init()
		r.Serve()
		r.Pair()

		hook := guard("cd . && git status && git push --force")
		card := r.Card("git status")
		if start := string([]rune(card.Text)[:100]); !strings.Contains(start, "git push --force") || !strings.Contains(start, point.Host) || !strings.Contains(start, "shop") {
			t.Errorf("the card begins %q", start)
		}
		r.Tap(card, "Reject")
		e2etest.WantVerdict(t, r.Wait(hook), fmt.Sprintf(point.Deny, "The person rejected this action. Do not try it another way."))

		e2etest.SaveHookRules(r, `{"command":"make deploy","then":"ask"},{"command":"git push","then":"deny","reason":"Open a pull request."},{"action":"*friday*","then":"ask"}`)
		wantSilence(t, r.Wait(guard("make test")))
		for _, command := range []string{"make deploy", "echo friday"} {
			hook = guard(command)
			r.Tap(r.Card(command), "Approve")
			e2etest.WantVerdict(t, r.Wait(hook), point.Allow)
		}

		e2etest.WantText(t, r.Wait(guard("git push")).Stdout, `"deny"`, "Open a pull request.")
		e2etest.WantText(t, r.Succeed("status", "--json"), `"decided_by":"rule"`)
		r.Stop(r.Broker())
		e2etest.WantText(t, r.Wait(guard("git push")).Stdout, `"deny"`, "Open a pull request.")
	})
}

func TestGuardThatCannotAskLetsNothingRunUnasked(t *testing.T) {
	t.Parallel()
	eachGuard(t, func(t *testing.T, point e2etest.HookPoint) {
		r := rigtest.New(t)
		r.Init()
		guard := func(command string) string {
			return r.Feed(point.Running(r, command), "hook", point.Host, "--guard").Stdout
		}
		fallback := `:"deny"`
		if point.Host == "claude" || point.Host == "gemini" || point.Host == "copilot" {
			fallback = `:"ask"`
		}
		e2etest.WantText(t, guard("git push --force"), fallback)
		e2etest.WantText(t, guard("git push --force "+strings.Repeat("x", 3<<20)), fallback)

		e2etest.SaveHookRules(r, `{"command":"make a","then":"ask","approvers":["ana"]},{"command":"make b","then":"ask","approvals":2}`)
		e2etest.WantText(t, guard("make a"), `:"deny"`)
		e2etest.WantText(t, guard("make b"), `:"deny"`)
		e2etest.SaveHookRules(r, `{"command":"make a","then":"maybe"}`)
		e2etest.WantText(t, guard("ls"), fallback)
	})
}

func TestGuardAsksWhileItsRulesHaveAMistake(t *testing.T) {
	t.Parallel()
	r, point := rigtest.Paired(t), e2etest.HookPoints()["claude pretool"]
	hook := e2etest.StartHook(r, e2etest.HookPoints()["claude request"].Running(r, "ls"), "claude")
	r.Tap(r.Card("Run: ls"), "Always")
	r.Wait(hook)
	e2etest.SaveHookRules(r, "\n{oops}")
	hook = e2etest.StartHook(r, point.Running(r, "ls -l"), "claude", "--guard")
	card := r.Card("Run: ls -l")
	e2etest.WantText(t, card.Text, "line 2")
	r.Tap(card, "Approve")
	e2etest.WantVerdict(t, r.Wait(hook), point.Allow)
}

func TestGuardJudgesEveryKindOfTool(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	e2etest.SaveHookRules(r, `{"edit":"db/**","then":"deny"},{"fetch":"bad.example","then":"deny"},{"tool":"my-db/drop_all","then":"deny"}`)
	copilot := func(tool, input string) string {
		return fmt.Sprintf(`{"sessionId":"s","cwd":"/w/shop","toolName":%q,"toolArgs":%s}`, tool, input)
	}
	const patch = `"*** Begin Patch\n*** Update File: a\n*** Move to: db/a\n*** End Patch"`
	for host, events := range map[string][]string{
		"claude": {
			e2etest.HookEvent("PreToolUse", "Write", `{"file_path":"db/a","content":"`+strings.Repeat("x", 3<<20)+`"}`),
			e2etest.HookEvent("PreToolUse", "NotebookEdit", `{"notebook_path":"db/a","new_source":""}`),
			e2etest.HookEvent("PreToolUse", "Monitor", `{"command":"date > db/a"}`),
			e2etest.HookEvent("PreToolUse", "WebFetch", `{"url":"https://bad.example/","prompt":"Go"}`),
			e2etest.HookEvent("PreToolUse", "mcp__my-db__drop_all", `{}`),
		},
		"codex": {e2etest.HookEvent("PreToolUse", "apply_patch", `{"command":`+patch+`}`)},
		"gemini": {
			e2etest.HookEvent("BeforeTool", "replace", `{"file_path":"db/a","old_string":"a","new_string":"b"}`),
			e2etest.HookEvent("BeforeTool", "run_shell_command", `{"command":"date > a","dir_path":"db/"}`),
			e2etest.HookEvent("BeforeTool", "web_fetch", `{"prompt":"Compare https://go.dev with https://bad.example/"}`),
			`{"mcp_context":{"server_name":"my-db","tool_name":"drop_all"},` + e2etest.HookEvent("BeforeTool", "mcp_x", `{}`)[1:],
		},
		"cursor": {
			e2etest.HookEvent("preToolUse", "Delete", `{"file_path":"db/a"}`), e2etest.HookEvent("preToolUse", "Write", `{"path":"db/a","contents":""}`),
			`{"mcp_server_name":"my-db",` + e2etest.HookEvent("beforeMCPExecution", "drop_all", `"{}"`)[1:],
		},
		"copilot": {
			copilot("create", `"{\"path\":\"db/a\",\"file_text\":\"\"}"`), copilot("apply_patch", patch),
			copilot("str_replace_editor", `{"command":"insert","path":"db/a","insert_line":1,"new_str":"b"}`),
			copilot("web_fetch", `{"url":"https://bad.example/"}`), copilot("my-db-drop_all", `{}`),
		},
		"opencode": {
			e2etest.HookEvent("tool.execute.before", "write", `{"filePath":"db/a","content":""}`),
			e2etest.HookEvent("tool.execute.before", "apply_patch", `{"patchText":`+patch+`}`),
			e2etest.HookEvent("tool.execute.before", "bash", `{"command":"date > a","workdir":"db/"}`),
			`{"mcp_server":"my-db",` + e2etest.HookEvent("tool.execute.before", "my-db_drop_all", `{}`)[1:],
		},
	} {
		for _, event := range events {
			event = e2etest.InShop(r, event)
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
	e2etest.SaveHookRules(r, `{"edit":"**/db/**","then":"deny"}`)
	const patch = "apply_patch <<'END'\n*** Begin Patch\n*** Add File: db/a\n+$(date)\n*** End Patch\nEND\n"
	guard := func(line string) rig.Result {
		return r.Feed(e2etest.InShop(r, e2etest.HookShell("PreToolUse", line)), "hook", "codex", "--guard")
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
	r.Check(os.WriteFile(transcript, []byte(e2etest.InShop(r, `{"type":"session_meta","payload":{"id":"s","cwd":"/w/shop"}}`)), 0o600))
	guard := func(folder string) rig.Result {
		r.Check(os.MkdirAll(filepath.Join(r.Home, folder, "old"), 0o700))
		return r.Feed(fmt.Sprintf(`{"hook_event_name":"PreToolUse","transcript_path":%q,"cwd":%q,"tool_name":"Bash","tool_input":{"command":"rm -rf old"}}`,
			transcript, filepath.Join(r.Home, folder)), "hook", "codex", "--guard")
	}
	wantSilence(t, guard("shop/sub"))
	e2etest.WantText(t, guard("Documents").Stdout, `"deny"`)
}

func TestHereSendsTheGuardsQuestionToTheDesk(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	hook := e2etest.StartHook(r, e2etest.HookPoints()["claude pretool"].Running(r, "git push -f"), "claude", "--guard")
	card := r.Card("git push -f")
	r.Say("/here")
	e2etest.WantText(t, r.Wait(hook).Stdout, `"permissionDecision":"ask"`)
	r.Closed(card)
	e2etest.StartHook(r, e2etest.HookPoints()["codex pretool"].Running(r, "git reset --hard"), "codex", "--guard") // Codex cannot be made to prompt.
	r.Card("git reset --hard")
}

func TestAPromptThatCannotBeDeliveredGoesBackToTheDesk(t *testing.T) {
	t.Parallel()
	r, points := rigtest.Paired(t), e2etest.HookPoints()
	r.Fake.Fail("sendMessage", telegramtest.Refuse(http.StatusBadGateway, "Bad Gateway"))
	start := func(name, flag string) *rig.Process {
		return e2etest.StartHook(r, points[name].Running(r, "git push -f"), points[name].Host, flag, "--expires=2s")
	}
	prompt, guard, withoutDesk := start("codex request", "--owner=default"), start("claude pretool", "--guard"), start("codex pretool", "--guard")
	e2etest.WantVerdict(t, r.Wait(prompt), "")
	e2etest.WantText(t, r.Wait(guard).Stdout, `"permissionDecision":"ask"`)
	e2etest.WantText(t, r.Wait(withoutDesk).Stdout, `"permissionDecision":"deny"`, "Telegram")
}

func TestOneApprovalPassesTheGuardAndThePromptOnce(t *testing.T) {
	t.Parallel()
	points := e2etest.HookPoints()
	const copilot = `{"sessionId":"s","cwd":"/w/shop",`
	tests := map[string]struct{ host, before, prompt, shown string }{
		"copilot's edit": {"copilot", copilot + `"toolName":"create","toolArgs":{"path":".env","file_text":"A=1"}}`,
			copilot + `"toolName":"edit","toolInput":{"file_path":".env","diff":"@@\n+A=1"}}`, ".env"},
	}
	for _, host := range []string{"claude", "codex", "copilot", "opencode"} {
		push := strings.NewReplacer("make", "git push -f")
		test := tests[host]
		test.host, test.before, test.prompt, test.shown = host, push.Replace(points[host+" pretool"].Event), push.Replace(points[host+" request"].Event), "git push -f"
		tests[host] = test
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			hook := e2etest.StartHook(r, e2etest.InShop(r, test.before), test.host, "--guard")
			card := r.Card(test.shown)
			r.Tap(card, "Approve")
			r.Wait(hook)
			r.Closed(card)
			e2etest.WantVerdict(t, r.Feed(e2etest.InShop(r, test.prompt), "hook", test.host), points[test.host+" request"].Allow)
			e2etest.StartHook(r, e2etest.InShop(r, test.prompt), test.host)
			r.Card(test.shown)
		})
	}
}

func TestACallUnderTwoHooksAndAGateAsksOnce(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	e2etest.SaveHookRules(r, `{"tool":"notes/write","then":"ask"}`)
	event := func(name string) string {
		return e2etest.InShop(r, e2etest.HookEvent(name, "mcp__notes__write", `{"text":"once"}`))
	}
	hook := e2etest.StartHook(r, event("PreToolUse"), "claude", "--guard")
	card := r.Card("once")
	r.Tap(card, "Approve")
	r.Wait(hook)
	r.Closed(card)
	e2etest.WantVerdict(t, r.Feed(event("PermissionRequest"), "hook", "claude"), e2etest.HookPoints()["claude request"].Allow)
	inShop := r.Command(append([]string{"gate", "--label", "notes", "--"}, e2etest.NotesCommand("plain")...)...)
	inShop.Dir = filepath.Join(r.Home, "shop")
	gate := r.Connect(inShop, rig.ClientOptions{Protocol: rig.NewestProtocol})
	e2etest.WantText(t, gate.Call("write", e2etest.NoteText{Text: "once"}).Text, "wrote once")
	gate.Begin("write", e2etest.NoteText{Text: "once"})
	r.Card("once")
	if notes, _ := os.ReadFile(filepath.Join(inShop.Dir, "notes")); string(notes) != "once\n" {
		t.Errorf("the server wrote %q", notes)
	}
}

func TestChangesAsksAboutAllThatGeminisRecipeFrees(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	start := func(tool, input string) *rig.Process {
		return e2etest.StartHook(r, e2etest.InShop(r, e2etest.HookEvent("BeforeTool", tool, input)), "gemini", "--guard", "--changes")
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
		return e2etest.StartHook(r, e2etest.InShop(r, e2etest.HookEvent("PermissionRequest", tool, input)), "claude")
	}
	hook := request("ExitPlanMode", `{"plan":"Tidy up"}`)
	r.Tap(r.Card("Tidy up"), "Allow for session")
	e2etest.WantText(t, r.Wait(hook).Stdout, `"allow"`, `"plan":"Tidy up"`)
	e2etest.WantVerdict(t, r.Wait(request("Write", `{"file_path":"a.go","content":"x"}`)), e2etest.HookPoints()["claude request"].Allow)
	request("Write", `{"file_path":".env","content":"x"}`)
	r.Card("Write .env")
	request("ExitPlanMode", `{"plan":"Rewrite it all"}`)
	r.Card("Rewrite it all")
}
