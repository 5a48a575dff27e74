package hook_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestHookAsksAboutAnEventHoweverItIsSent(t *testing.T) {
	t.Parallel()
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	for name, point := range e2etest.HookPoints() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			for form, send := range map[string]func(event string) string{
				"plain":    func(event string) string { return event },
				"indented": func(event string) string { return "\r\n" + strings.ReplaceAll(event, `,"`, ",\r\n  \"") + "\r\n" },
				"marks":    func(event string) string { return "\uFEFF\uFEFF \uFEFF" + event + "\r\n" },
				"wide":     func(event string) string { return utf16("\uFEFF" + event) },
				"long":     func(event string) string { return `{"unused":"` + strings.Repeat("x", 200_000) + `",` + event[1:] },
				"half":     func(event string) string { return strings.Replace(event, `half"`, `half \ud83d"`, 1) },
				"halves": func(event string) string {
					return `{"\uDE00":"\uDE00\uD83D",` + strings.Replace(event[1:], "session-", `\ud83d-`, 1)
				},
			} {
				// The input stays open, as some hosts leave it.
				hook := r.Start("hook", point.Host)
				_, err := io.WriteString(hook.Stdin, send(strings.Replace(point.Event, "make", "make "+form, 1)))
				r.Check(err)
				card := r.Card("Run: make " + form)
				r.Tap(card, "Approve")
				e2etest.WantVerdict(t, r.Wait(hook), point.Allow)
				r.Closed(card)
			}
		})
	}
}

func TestHookLeavesOtherProgramsEventsAlone(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	const push = `"tool_input":{"command":"git push --force"}`
	for program, event := range map[string]string{
		"Cursor":         `{"hook_event_name":"preToolUse","conversation_id":"c","cursor_version":"2.4","tool_name":"Shell",` + push + `}`,
		"Cursor, mapped": `{"hook_event_name":"PreToolUse","cursor_version":"2.4","tool_name":"Bash",` + push + `}`,
		"Cursor's shell": "\uFEFF\uFEFF" + `{"hook_event_name":"beforeShellExecution","command":"ls"}`,
		"Cursor's stop":  `{"hook_event_name":"stop","conversation_id":"c","status":"completed"}`,
		"VS Code":        `{"timestamp":"2026-02-09T10:30:00Z","hook_event_name":"PreToolUse","session_id":"s","tool_name":"run_in_terminal",` + push + `}`,
		"older VS Code":  `{"timestamp":"2026-02-09T10:30:00Z","hookEventName":"PreToolUse","sessionId":"s","tool_name":"run_in_terminal",` + push + `}`,
		"VS Code's stop": `{"timestamp":"2026-02-09T10:30:00Z","hook_event_name":"Stop","session_id":"s"}`,
		"Copilot CLI":    `{"sessionId":"s","timestamp":1,"toolName":"bash","toolArgs":{"command":"git push --force"}}`,
	} {
		for _, flag := range []string{"--expires=1s", "--guard", "--follow"} {
			if result := r.Feed(event, "hook", "claude", flag); result != (rig.Result{}) {
				t.Errorf("%s, %s: %v", program, flag, result)
			}
		}
	}
	wantSilence(t, r.Feed(`{"hook_event_name":"Stop","session_id":"s"}`, "hook", "copilot", "--follow")) // VS Code loads Copilot CLI's too.
	if cards := r.Fake.Cards(); len(cards) > 0 {
		t.Errorf("asked %v", cards)
	}
	e2etest.StartHook(r, `{"timestamp":1,"permission_mode":"default",`+e2etest.HookShell("PreToolUse", "make")[1:], "claude")
	r.Card("Run: make")
}

func TestAGrantLeavesOutNothingThatTellsTwoPromptsApart(t *testing.T) {
	t.Parallel()
	prompt := func(more string) string {
		return e2etest.HookEvent("PermissionRequest", "Bash", `{"command":"npm test"`+more+`}`)
	}
	network := func(host string) string { return prompt(fmt.Sprintf(`,"description":"network-access %s"`, host)) }
	for name, test := range map[string]struct{ host, granted, later, shown string }{
		"another host":         {"codex", network("a.example"), network("b.example"), "b.example"},
		"a host after the run": {"codex", prompt(""), network("b.example"), "b.example"},
		"the run after a host": {"codex", network("a.example"), prompt(`,"description":"Test it"`), "Test it"},
		"no sandbox":           {"claude", prompt(""), prompt(`,"dangerouslyDisableSandbox":true`), "dangerouslyDisableSandbox"},
		"an unknown option":    {"claude", prompt(`,"user":"ci"`), prompt(`,"user":"root"`), "root"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, allow := rigtest.Paired(t), e2etest.HookPoints()["codex request"].Allow
			hook := e2etest.StartHook(r, test.granted, test.host)
			card := r.Card("npm test")
			r.Tap(card, "Allow for")
			e2etest.WantVerdict(t, r.Wait(hook), allow)
			r.Closed(card)
			e2etest.WantVerdict(t, r.Feed(test.granted, "hook", test.host), allow)
			e2etest.StartHook(r, test.later, test.host)
			r.Card(test.shown)
		})
	}
}

func TestCopilotThatAllowsAllGetsNoCard(t *testing.T) {
	t.Parallel()
	r, point := rigtest.Paired(t), e2etest.HookPoints()["copilot request"]
	const log, changed = ".copilot/session-state/session-0001/events.jsonl", `{"type":"session.permissions_changed","data":{"allowAllPermissions":%t}}` + "\n"
	e2etest.PutInHome(r, log, fmt.Sprintf(changed, true))
	wantSilence(t, r.Feed(point.Event, "hook", "copilot"))
	e2etest.PutInHome(r, log, fmt.Sprintf(changed+changed, true, false))
	e2etest.StartHook(r, point.Event, "copilot")
	r.Card("Run: make")
}
