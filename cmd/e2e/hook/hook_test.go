package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestHookGivesEachHostItsVerdict(t *testing.T) {
	t.Parallel()
	for name, point := range e2etest.HookPoints() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			hook := e2etest.StartHook(r, e2etest.InShop(r, point.Event), point.Host)
			card := r.Card("Run: make")
			if !strings.HasPrefix(card.Text, point.Host+" · shop\n") || !strings.Contains(card.Text, "ion-0001") {
				t.Errorf("the card reads:\n%s", card.Text)
			}
			r.Tap(card, "Approve")
			e2etest.WantVerdict(t, r.Wait(hook), point.Allow)
			r.Closed(card)

			hook = e2etest.StartHook(r, point.Event, point.Host)
			card = r.Card("Run: make")
			r.Tap(card, "Reject")
			e2etest.WantVerdict(t, r.Wait(hook), fmt.Sprintf(point.Deny, "The person rejected this action. Do not try it another way."))
			r.Closed(card)

			hook = e2etest.StartHook(r, point.Event, point.Host)
			r.Respond(r.Card("Run: make"), `approve, "later"`)
			e2etest.WantVerdict(t, r.Wait(hook), fmt.Sprintf(point.Deny, `The person did not approve this action, and answered: approve, \"later\"`))

			expired := fmt.Sprintf(point.Deny, "Nobody answered before the deadline, so this action is not approved.")
			if point.PromptOpen() {
				expired = ""
			}
			e2etest.WantVerdict(t, r.Feed(point.Event, "hook", point.Host, "--expires", "1s"), expired)
		})
	}
}

func TestHookFailsClosed(t *testing.T) {
	t.Parallel()
	for name, point := range e2etest.HookPoints() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.New(t)
			run := func(args ...string) rig.Result {
				return r.Feed(point.Event, append([]string{"hook", point.Host}, args...)...)
			}
			point.WantFailsClosed(t, run(), "state")
			point.WantFailsClosed(t, run("--expires", "never"), "command line")
			point.WantFailsClosed(t, run("--typo"), "command line")
			r.Init()
			point.WantFailsClosed(t, run("--owner", "nobody"), "nobody")
			r.Serve()
			point.WantFailsClosed(t, run(), "paired")
			r.Pair()
			huge := strings.Replace(point.Event, "make", strings.Repeat("x", 1<<20+1), 1)
			point.WantFailsClosed(t, r.Feed(huge, "hook", point.Host), "1 MiB")

			hook := e2etest.StartHook(r, point.Event, point.Host)
			card := r.Card("Run: make")
			point.WantFailsClosed(t, r.Stop(hook), "interrupted")
			r.Closed(card)

			hook = e2etest.StartHook(r, point.Event, point.Host, "--expires", "3s")
			r.Card("Run: make")
			r.Broker().Kill()
			point.WantFailsClosed(t, run(), "broker")
			point.WantFailsClosed(t, r.Wait(hook), "broker")
		})
	}
}

func TestHookDeniesWhatItCannotRead(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	for name, point := range e2etest.HookPoints() {
		deep := strings.Repeat("[", 1001) + strings.Repeat("]", 1001)
		for kind, event := range map[string]string{
			"empty": "", "text": "hello", "null": "null", "no event": "{}", "cut": point.Event[:len(point.Event)-5],
			"two events":    point.Event + point.Event,
			"twin keys":     strings.Replace(point.Event, `"command":`, `"command":"ls","command":`, 1),
			"not UTF-8":     strings.Replace(point.Event, "make", "\xff", 1),
			"another event": e2etest.HookShell("PostToolUse", "make"),
			"too deep":      strings.Replace(point.Event, `"make"`, deep, 1),
		} {
			result := r.Feed(event, "hook", point.Host)
			if result.Code != 0 || !strings.Contains(result.Stdout, `:"deny"`) || !strings.Contains(result.Stdout, "cannot read the event") {
				t.Errorf("%s, %s: %v", name, kind, result)
			}
		}
	}
	if result := r.Wait(r.Start("hook", "gemini", "--expires", "1s")); result.Code != 0 || !strings.Contains(result.Stdout, `"deny"`) {
		t.Errorf("input that never ends: %v", result)
	}
	if result := r.Feed("{}", "hook", "claud"); result.Code != 2 || !strings.Contains(result.Stderr, "claude") {
		t.Errorf("an unknown host: %v", result)
	}
	if cards := r.Fake.Cards(); len(cards) > 0 {
		t.Errorf("asked %v", cards)
	}
}

func TestHookWaitsThroughARestart(t *testing.T) {
	t.Parallel()
	r, point := rigtest.Paired(t), e2etest.HookPoints()["gemini"]
	hook := e2etest.StartHook(r, point.Event, "gemini")
	card := r.Card("Run: make")
	r.Broker().Kill()
	r.Tap(card, "Approve")
	r.Restart()
	e2etest.WantVerdict(t, r.Wait(hook), point.Allow)
}

func TestAKilledHookGivesNoVerdictAndItsApprovalGoesToNobody(t *testing.T) {
	t.Parallel()
	r, event := rigtest.Paired(t), e2etest.HookShell("PermissionRequest", "make")
	hook := e2etest.StartHook(r, event, "codex")
	card := r.Card("Run: make")
	hook.Kill()
	r.Tap(card, "Approve")
	r.Closed(card)
	again := e2etest.StartHook(r, event, "codex")
	r.Tap(r.Card("Run: make"), "Reject")
	if verdict := r.Wait(again).Stdout; hook.Stdout.String() != "" || !strings.Contains(verdict, `"deny"`) {
		t.Errorf("the killed hook printed %q, and the next one %q", hook.Stdout, verdict)
	}
}

func TestHookShowsALongCommandWholeBeforeItsButtons(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	command := "echo " + strings.Repeat("word ", 2000) + "TAIL_MARK"
	e2etest.StartHook(r, e2etest.HookShell("PermissionRequest", command), "claude")
	card, file := r.Card("Run a longer command"), r.Document("TAIL_MARK")
	if file.ID > card.ID || !strings.Contains(string(file.Document.Content), command) {
		t.Errorf("the file is message %d and the card %d", file.ID, card.ID)
	}
}

func TestHookGrants(t *testing.T) {
	t.Parallel()
	r, allow := rigtest.Paired(t), e2etest.HookPoints()["claude request"].Allow
	status := e2etest.HookShell("PermissionRequest", "git status")
	stillAsks := func(event, shown string) {
		t.Helper()
		hook := e2etest.StartHook(r, event, "claude")
		card := r.Card(shown)
		r.Tap(card, "Reject")
		if result := r.Wait(hook); !strings.Contains(result.Stdout, `"deny"`) {
			t.Error(result)
		}
		r.Closed(card)
	}
	hook := e2etest.StartHook(r, status, "claude")
	card := r.Card("git status")
	r.Tap(card, "Allow for session")
	e2etest.WantVerdict(t, r.Wait(hook), allow)
	r.Closed(card)

	e2etest.WantVerdict(t, r.Feed(status, "hook", "claude"), allow)
	if history := r.Succeed("status", "--json"); strings.Count(history, `"decided_by":"grant"`) != 1 {
		t.Error(history)
	}
	stillAsks(e2etest.HookShell("PermissionRequest", "git status; rm x"), "rm x")
	stillAsks(strings.Replace(status, "session-0001", "session-0002", 1), "ion-0002")

	list := r.Say("/grants")
	r.Handled(r.Tap(list, "Revoke"))
	stillAsks(status, "Run: git status")

	// The old card's button does not bring the grant back.
	r.Toast(r.Tap(card, "Allow for session"))
	stillAsks(status, "Run: git status")
}

func TestHereLeavesPromptsToTheDesk(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	r.Say("/here")
	wantSilence(t, r.Feed(e2etest.HookShell("PermissionRequest", "one"), "hook", "codex"))
	wantSilence(t, r.Feed(e2etest.HookEvent("PreToolUse", "AskUserQuestion", `{"questions":[{"question":"Why?"}]}`), "hook", "claude"))
	e2etest.StartHook(r, e2etest.HookShell("PermissionRequest", "two"), "claude") // Its dialog is open meanwhile.
	e2etest.AwaitStatus(r, `"resolution":"pending"`, true)
	e2etest.StartHook(r, e2etest.HookShell("PreToolUse", "three"), "claude") // Silence would run this one.
	if r.Card("Run: three"); len(r.Fake.Cards()) != 1 {
		t.Errorf("sent %v", r.Fake.Cards())
	}
	r.Fake.Person.Say("/away")
	r.Card("Run: two")
}

func TestHookRelaysQuestionsAndPlans(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	const questions = `"questions":[` +
		`{"question":"Which store?","header":"Store","options":[{"label":"Postgres","description":"A server"},{"label":"SQLite"}],"multiSelect":false},` +
		`{"question":"Which checks?","options":[{"label":"Lint"},{"label":"Tests"}],"multiSelect":true}]`
	event := e2etest.HookEvent("PreToolUse", "AskUserQuestion", `{`+questions+`,"answers":{"Which store?":"planted"}}`)
	const allow = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow","updatedInput":{`

	hook := e2etest.StartHook(r, event, "claude")
	store, checks := r.Card("Postgres: A server"), r.Card("Which checks?")
	r.Respond(checks, "Lint, Tests")
	r.Tap(store, "SQLite")
	e2etest.WantVerdict(t, r.Wait(hook), allow+questions+`,"answers":{"Which store?":"SQLite","Which checks?":"Lint, Tests"}}}}`)
	r.Closed(store)
	r.Closed(checks)

	for button, want := range map[string]string{"Reject": `"permissionDecision":"deny"`, "Tests": `"Which checks?":"Tests"`} {
		hook = e2etest.StartHook(r, event, "claude")
		store, checks = r.Card("Which store?"), r.Card("To pick several, use Respond")
		if r.Tap(checks, button); button != "Reject" {
			r.Tap(store, "SQLite")
		}
		if result := r.Wait(hook); !strings.Contains(result.Stdout, want) {
			t.Errorf("%s: %v", button, result)
		}
		r.Closed(store)
		r.Closed(checks)
	}

	hook = e2etest.StartHook(r, e2etest.HookEvent("PreToolUse", "ExitPlanMode", `{"plan":"Tidy up"}`), "claude")
	r.Tap(r.Card("Tidy up"), "Approve")
	e2etest.WantVerdict(t, r.Wait(hook), allow+`"plan":"Tidy up"}}}`)
}

func TestHookWithdrawsWhatTheDeskAnswered(t *testing.T) {
	t.Parallel()
	use := func(id, command string) string {
		return `{"message":{"id":"m-` + id[:1] + `","content":[{"type":"tool_use","id":"` + id + `","name":"Bash","input":{"command":"` + command + `"}}]}}` + "\n"
	}
	result := func(id string) string {
		return `{"message":{"content":[{"tool_use_id":"` + id + `","type":"tool_result","content":"ok"}]}}` + "\n"
	}
	const cancelled = `{"id":"1","type":"info","content":"Request cancelled."}` + "\n"
	const aborted = `{"type":"abort","data":{"reason":"user_initiated"}}` + "\n"
	// An earlier run of the same command, and another call of the same message.
	waiting := use("a1", "make") + result("a1") + use("b1", "ls") + use("b2", "make")
	for name, test := range map[string]struct{ point, file, before, after string }{
		"the call has run":      {"claude request", "projects/p/s.jsonl", waiting, waiting + result("b2")},
		"the dialog is gone":    {"claude request", "sessions/7.json", `{"sessionId":"session-0001","status":"waiting"}`, `{"sessionId":"session-0001","status":"busy"}`},
		"Ctrl+C in Copilot CLI": {"copilot request", ".copilot/session-state/session-0001/events.jsonl", aborted, aborted + aborted},
		"Esc in Gemini CLI":     {"gemini", "projects/p/s.jsonl", cancelled, cancelled + cancelled},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, point := rigtest.Paired(t), e2etest.HookPoints()[test.point]
			path := filepath.Join(r.Home, test.file)
			r.Check(os.MkdirAll(filepath.Dir(path), 0o700))
			r.Check(os.WriteFile(path, []byte(test.before), 0o600))
			event := fmt.Sprintf(`{"transcript_path":%q,%s`, filepath.Join(r.Home, "projects", "p", "s.jsonl"), point.Event[1:])
			hook := e2etest.StartHook(r, event, point.Host)
			card := r.Card("Run: make")
			// A twin that lives out its time shows that the files, as they stand, withdraw nothing.
			if twin := r.Feed(event, "hook", point.Host, "--expires", "2s"); !strings.Contains(r.Succeed("status", "--json"), `"resolution":"expired"`) {
				t.Fatal(twin)
			}
			r.Check(os.WriteFile(path, []byte(test.after), 0o600))
			e2etest.WantText(t, r.Closed(card).Text, "at the desk")
			if ended := r.Wait(hook); point.AtDesk != (e2etest.VerdictOf(ended) == "") || strings.Contains(ended.Stdout, "allow") {
				t.Error(ended)
			}
		})
	}
}

func TestHookEndsWithItsAgent(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("an orphan keeps its parent's id")
	}
	r := rigtest.Paired(t)
	agent := r.Launch(r.Program("sh", "-c", `echo "$1" | "$0" hook gemini >/dev/null 2>&1 & read line`, r.Binary, e2etest.HookPoints()["gemini"].Event))
	card := r.Card("Run: make")
	r.Check(agent.Type("exit"))
	r.Closed(card)
}
