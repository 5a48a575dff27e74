package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func tell(r *rigtest.Rig, host, event string, flags ...string) rig.Result {
	return r.Feed(e2etest.InShop(r, event), append([]string{"hook", host}, flags...)...)
}

// startTurn leaves a session working, and the person away.
func startTurn(r *rigtest.Rig, host string) {
	tell(r, host, fmt.Sprintf(sessionPoints()[host].typed, "session-0001", "Tidy the shop"))
	e2etest.AwaitStatus(r, "Tidy the shop", true)
	r.Say("/away")
}

func claudeEvent(name, more string) string {
	return `{"hook_event_name":"` + name + `","session_id":"session-0001","cwd":"/w/shop",` + more + `}`
}

func claudeCall(name, mode, command string) string {
	return claudeEvent(name, fmt.Sprintf(`"permission_mode":%q,"reason":"It looks odd","tool_name":"Bash","tool_input":{"command":%q}`, mode, command))
}

func TestAStopRefusesEachCallUntilTheNextPrompt(t *testing.T) {
	t.Parallel()
	endsTurn := map[string]string{"claude": `"continue":false`, "gemini": `"continue":false`, "opencode": `"stop":true`}
	eachGuard(t, func(t *testing.T, point e2etest.HookPoint) {
		r := rigtest.Paired(t)
		call := func() string { return r.Feed(point.Running(r, "ls"), "hook", point.Host, "--guard").Stdout }
		startTurn(r, point.Host)
		r.Say("/stop")
		verdict := call()
		e2etest.WantText(t, verdict, `"deny"`, "stopped this turn", endsTurn[point.Host])
		if point.Host == "codex" && strings.Contains(verdict, "continue") {
			t.Errorf("Codex would refuse the verdict %s", verdict)
		}
		e2etest.MessageWith(r, "It has stopped")
		r.Stop(r.Broker())
		e2etest.WantText(t, call(), "stopped this turn")
		tell(r, point.Host, fmt.Sprintf(sessionPoints()[point.Host].typed, "session-0001", "Go on"))
		if verdict := call(); verdict != "" {
			t.Errorf("after the next prompt: %s", verdict)
		}
	})
}

func TestWithoutTheGuardTheChatSaysThatItCannotStop(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	r.Succeed("connect", "claude", "--hook", "--no-guard", "--write")
	startTurn(r, "claude")
	e2etest.WantText(t, r.Say("/stop").Text, "cannot be stopped")
}

func TestAStopEndsAnOpenQuestion(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	startTurn(r, "claude")
	hook := e2etest.StartHook(r, e2etest.InShop(r, claudeCall("PermissionRequest", "default", "make")), "claude", "--expires", "1h")
	if card := r.Card("Run: make"); !regexp.MustCompile(`Expires in 1[12] h`).MatchString(card.Text) {
		t.Errorf("the card of an open prompt reads:\n%s", card.Text)
	}
	r.Say("/stop")
	e2etest.WantText(t, r.Wait(hook).Stdout, `"behavior":"deny"`, `"interrupt":true`)
}

func TestAMessageReachesTheModelOnce(t *testing.T) {
	t.Parallel()
	points := e2etest.HookPoints()
	finished := func(host string) string { return fmt.Sprintf(sessionPoints()[host].finished, "session-0001", "Done") }
	for name, test := range map[string]struct{ host, event, form string }{
		"claude before a tool":   {"claude", points["claude pretool"].Event, "additionalContext"},
		"codex before a tool":    {"codex", points["codex pretool"].Event, "additionalContext"},
		"copilot before a tool":  {"copilot", points["copilot pretool"].Event, "additionalContext"},
		"opencode before a tool": {"opencode", `{"takes_message":true,` + points["opencode pretool"].Event[1:], `"message"`},
		"gemini after a tool":    {"gemini", claudeEvent("AfterTool", `"tool_name":"glob"`), "additionalContext"},
		"claude at the end":      {"claude", finished("claude"), `"hookEventName":"Stop"`},
		"codex at the end":       {"codex", finished("codex"), `"block"`},
		"cursor at the end":      {"cursor", finished("cursor"), "followup_message"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			startTurn(r, test.host)
			r.Handled(r.Fake.Person.Reply(r.Say("/status"), "Use $(blue)"))
			if test.host == "claude" {
				wantSilence(t, tell(r, "claude", `{"agent_id":"a1",`+points["claude pretool"].Event[1:], "--guard"))
			}
			e2etest.WantText(t, tell(r, test.host, test.event, "--guard").Stdout, test.form, "[Reply from the chat] Use $(blue)")
			wantSilence(t, tell(r, test.host, test.event, "--guard"))
		})
	}
}

func TestAnAgentThatDiesOrWaitsAtTheDeskSaysSo(t *testing.T) {
	t.Parallel()
	const copilot = `{"sessionId":"session-0001","cwd":"/w/shop",`
	for name, test := range map[string]struct {
		host, event, log string
		flags            []string
	}{
		"claude fails": {host: "claude", event: claudeEvent("StopFailure", `"error":"billing_error","last_assistant_message":"The cause"`)},
		"claude waits": {host: "claude", event: claudeEvent("Notification", `"notification_type":"elicitation_dialog","message":"The cause"`)},
		"codex fails": {"codex", claudeEvent("UserPromptSubmit", `"turn_id":"2","transcript_path":"<log>"`),
			`{"type":"event_msg","payload":{"type":"task_complete","turn_id":"1"}}` + "\n" +
				`{"type":"event_msg","payload":{"type":"task_complete","turn_id":"2","error":{"message":"The cause"}}}`, []string{"--watch"}},
		"gemini fails": {"gemini", claudeEvent("AfterAgent", `"transcript_path":"<log>"`), `{"type":"error","content":"The cause"}`, nil},
		"copilot fails": {"copilot", copilot + `"timestamp":7,"errorContext":"model_call","transcriptPath":"<log>"}`,
			`{"type":"hook.start","data":{"timestamp":7}}` + "\n" + `{"type":"session.error","data":{"message":"The cause"}}`, []string{"--watch"}},
		"opencode waits": {host: "opencode", event: claudeEvent("question.asked", `"cause":"The cause"`)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			startTurn(r, test.host)
			log := filepath.Join(r.Dir, "log")
			r.Check(os.WriteFile(log, []byte(test.log+"\n"), 0o600))
			wantSilence(t, tell(r, test.host, strings.Replace(test.event, "<log>", filepath.ToSlash(log), 1), test.flags...))
			want := map[bool]string{true: "ended with an error", false: "only the desk"}[strings.HasSuffix(name, "fails")]
			e2etest.WantText(t, e2etest.MessageWith(r, "The cause").Text, want)
		})
	}
}

func TestADeniedCallThatIsApprovedRunsOnce(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	startTurn(r, "claude")
	guard := func(event string) string { return tell(r, "claude", event, "--guard").Stdout }
	e2etest.SaveHookRules(r, `{"command":"make","then":"allow"}`)
	hook := e2etest.StartHook(r, e2etest.InShop(r, claudeCall("PermissionDenied", "auto", "make all")), "claude")
	r.Tap(r.Card("It looks odd"), "Approve")
	e2etest.WantVerdict(t, r.Wait(hook), `{"hookSpecificOutput":{"hookEventName":"PermissionDenied","retry":true}}`)

	retry := claudeCall("PreToolUse", "auto", "make all")
	for _, other := range [][2]string{
		{"make all", "make clean"}, {"session-0001", "session-0002"}, {`"/w/shop"`, `"/w/other"`},
		{`{"command"`, `{"dangerouslyDisableSandbox":true,"command"`},
	} {
		if verdict := guard(strings.Replace(retry, other[0], other[1], 1)); verdict != "" {
			t.Errorf("with %s: %s", other[1], verdict)
		}
	}
	e2etest.WantText(t, guard(strings.Replace(retry, `{"command"`, `{"description":"Again","command"`, 1)), `"allow"`)
	if verdict := guard(retry); verdict != "" {
		t.Errorf("the second retry: %s", verdict)
	}
}

func TestWordsAboutADeniedCallReachTheModel(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	startTurn(r, "claude")
	hook := e2etest.StartHook(r, e2etest.InShop(r, claudeCall("PermissionDenied", "auto", "make all")), "claude")
	card := r.Card("It looks odd")
	r.Respond(card, "Build only the docs")
	wantSilence(t, r.Wait(hook))
	e2etest.AwaitStatus(r, `"waiting_messages":1`, true)
	e2etest.WantText(t, tell(r, "claude", claudeCall("PreToolUse", "auto", "ls"), "--guard").Stdout, "Build only the docs")
}

func TestNoRuleOverrulesTheAgentsOwnReview(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	e2etest.SaveHookRules(r, `{"command":"make","then":"allow"},{"command":"make test","then":"ask"}`)
	e2etest.WantText(t, tell(r, "claude", claudeCall("PermissionRequest", "default", "make a")).Stdout, `"allow"`)
	hook := e2etest.StartHook(r, e2etest.InShop(r, claudeCall("PermissionRequest", "auto", "make b")), "claude")
	r.Tap(r.Card("make b"), "Reject")
	e2etest.WantText(t, r.Wait(hook).Stdout, `"deny"`)

	granted := e2etest.StartHook(r, e2etest.InShop(r, claudeCall("PreToolUse", "auto", "pkill node")), "claude", "--guard")
	r.Tap(r.Card("pkill node"), "Always allow")
	e2etest.WantText(t, r.Wait(granted).Stdout, `"allow"`)
	wantSilence(t, tell(r, "claude", claudeCall("PreToolUse", "auto", "pkill -9 node"), "--guard"))

	log := filepath.Join(r.Dir, "log")
	r.Check(os.WriteFile(log, []byte(`{"type":"turn_context","payload":{"approvals_reviewer":"auto_review"}}`+"\n"), 0o600))
	reviewed := func(command string) string {
		return fmt.Sprintf(`{"transcript_path":%q,`, log) + claudeCall("PermissionRequest", "default", command)[1:]
	}
	wantSilence(t, tell(r, "codex", reviewed("make c")))
	e2etest.StartHook(r, e2etest.InShop(r, reviewed("make test")), "codex")
	r.Card("make test")
}

func TestTheGuardLeavesItsQuestionToAPromptBesideTheCard(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	guard := func(command string) *rig.Process {
		return e2etest.StartHook(r, e2etest.InShop(r, claudeCall("PreToolUse", "bypassPermissions", command)), "claude", "--guard")
	}
	tell(r, "claude", fmt.Sprintf(sessionPoints()["claude"].typed, "session-0001", "Tidy the shop"))
	e2etest.AwaitStatus(r, "Tidy the shop", true)
	e2etest.WantText(t, r.Wait(guard("npm publish")).Stdout, `"ask"`)
	e2etest.SaveHookRules(r, `{"command":"make release","then":"ask","approvers":["me"]}`)
	named := guard("make release")
	r.Tap(r.Card("make release"), "Reject")
	r.Wait(named)

	// Now the person is away. Claude Code applies its own rules before it prompts.
	e2etest.PutInHome(r, ".claude/settings.json", `{"permissions":{"deny":["Bash(git push:*)"]}}`)
	r.Succeed("connect", "claude", "--hook", "--write")
	e2etest.WantText(t, r.Wait(guard("git push --force")).Stdout, `"ask"`)
	guard("npm publish")
	r.Card("npm publish")
	if requests := r.Requests(); len(requests) != 2 {
		t.Errorf("the history has %+v", requests)
	}
}
