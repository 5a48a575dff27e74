//go:build interop && linux

package interop_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestInteropClaudeCode(t *testing.T) {
	if outsideJail(t, "@anthropic-ai/claude-code@2.1.358") {
		return
	}
	d := newDesk(t, `"name":"Bash"`)
	d.addRemote()
	gate, arguments := d.gatedNotes()
	d.put(".claude.json", `{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":["made-up"]},"projects":{%q:{"hasTrustDialogAccepted":true}},
"mcpServers":{"notes":{"command":%q,"args":%s}}}`, d.project, gate, arguments)
	d.put(".claude/settings.json", `{"skipDangerousModePermissionPrompt":true,"permissions":{"deny":["Bash(git push --force denied-remote:*)"]}}`)
	d.Succeed("connect", "claude", "--hook", "--write")
	// The jail's user is root, for whom Claude Code bypasses permissions only if it is told that it is in a sandbox.
	claude := "IS_SANDBOX=1 ANTHROPIC_BASE_URL=" + d.modelURL + " ANTHROPIC_API_KEY=made-up CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 ENABLE_TOOL_SEARCH=false claude --permission-mode "
	shell, notes := shellNamed("Bash"), filepath.Join(d.project, "notes.txt")
	const dialog = "Do you want to proceed?"
	question := func(text string) toolCall {
		return toolCall{Name: "AskUserQuestion", Input: `{"questions":[{"question":"` + text + `","header":"Store","multiSelect":false,` +
			`"options":[{"label":"Postgres","description":"A server"},{"label":"SQLite","description":"A file"}]}]}`}
	}

	d.open(claude + "manual")
	d.step("starts", func() { d.see("manual mode") })
	d.obeysThePhone(shell)
	d.honoursAGrant(shell)
	d.usesTheTools(toolCall{Name: "mcp__proceed__request_approval", Input: askInput})
	d.editsUnderOneGrant(toolCall{Name: "Write", Input: fmt.Sprintf(`{"file_path":%q,"content":"draft\n"}`, notes)},
		toolCall{Name: "Edit", Input: fmt.Sprintf(`{"file_path":%q,"old_string":"draft","new_string":"final"}`, notes)})
	d.asksOnceForARiskyAct(shell)
	d.step("a question is answered in either place", func() {
		d.leave(question("Which database?"), question("Which cache?"))
		d.see("Type something")
		d.Tap(d.Card("Which database?"), "SQLite")
		card := d.Card("Which cache?")
		d.see("Which cache?")
		d.pressFor("Enter", "Type something")
		d.answeredAtTheDesk(card)
		d.finishTurn()
		d.see("→ SQLite")
		d.see("→ Postgres")
	})
	d.step("a prompt that the desk answers soon sends nothing", func() {
		d.prompt(shell("touch quiet"))
		d.pressFor("1", dialog)
		d.finishTurn()
		d.wantSent("touch quiet", 0)
	})
	d.step("Yes at the desk withdraws the card while the command still runs", func() {
		d.Check(syscall.Mkfifo(filepath.Join(d.project, "pipe"), 0o600))
		d.leave(shell("touch desk; cat pipe"))
		card := d.Card("touch desk")
		d.pressFor("1", dialog)
		d.answeredAtTheDesk(card)
		d.Check(os.WriteFile(filepath.Join(d.project, "pipe"), nil, 0))
		d.finishTurn()
		d.wantFile("desk", true)
	})
	d.step("Yes at the desk withdraws the card when the next dialog opens at once", func() {
		d.leave(shell("touch first"), shell("touch second"))
		card := d.Card("touch first")
		d.pressFor("1", " touch first\n╌")
		d.answeredAtTheDesk(card)
		d.Say("/away")
		d.Tap(d.Card("touch second"), "Approve")
		d.finishTurn()
		d.wantFile("second", true)
	})
	d.step("No at the desk withdraws the card", func() {
		d.leave(shell("touch refused"))
		card := d.Card("touch refused")
		d.pressFor("Escape", dialog)
		d.answeredAtTheDesk(card)
		d.wantFile("refused", false)
	})
	d.step("a plan is approved together with its edits", func() {
		d.prompt(toolCall{Name: "EnterPlanMode", Input: `{}`})
		d.finishTurn()
		path := regexp.MustCompile(`/[\w/-]+/\.claude/plans/[\w-]+\.md`).FindString(d.model.allHeard())
		d.leave(toolCall{Name: "Write", Input: fmt.Sprintf(`{"file_path":%q,"content":"# Tidy up\n\nMove the tests."}`, path)},
			toolCall{Name: "ExitPlanMode", Input: `{}`},
			toolCall{Name: "Write", Input: fmt.Sprintf(`{"file_path":%q,"content":""}`, filepath.Join(d.project, "planned"))})
		d.Tap(d.Card("Start on this plan: Tidy up"), "Allow for session")
		d.finishTurn()
		d.wantHeard("approved your plan")
		d.wantFile("planned", true)
		d.Succeed("grants", "revoke", "--all")
	})
	d.step("a run with -p asks too", func() {
		d.model.plan("headless-task", shell("touch headless"))
		d.open(claude + "manual -p headless-task")
		d.Tap(d.Card("touch headless"), "Approve")
		d.see("EXITED")
		d.wantFile("headless", true)
		d.control("kill-session")
	})
	d.withTheBrokerDown("the desk asks", shell("touch down"), dialog, "down")

	d.step("starts without prompts", func() {
		d.reopen(claude + "bypassPermissions")
		d.see("bypass permissions")
	})
	d.isGuarded(shell)
	d.isGated(toolCall{Name: "mcp__notes__write"})
	d.getsUnsavedWorkBack(shell, func() {
		d.reopen(claude + "bypassPermissions")
		d.see("bypass permissions")
	})
	d.isSteered(shell, true)
	d.asksBesideTheCard(shell, func() { d.pressFor("1", dialog) }, dialog)
	d.step("a command that its own settings deny gets no card", func() {
		d.leave(shell("git push --force denied-remote"))
		d.finishTurn()
		d.wantHeard("denied-remote has been denied")
		d.wantSent("denied-remote", 0)
	})
	d.step("after /here the guard asks at the desk", func() {
		d.Say("/here")
		d.prompt(shell(forcePush("here")))
		d.pressFor("1", dialog)
		d.finishTurn()
		d.wantPushed("here", true)
		d.wantSent("heads/here", 0)
		d.Say("/away")
	})
	d.withTheBrokerDown("the guard asks at the desk", shell(forcePush("down")), dialog, "remote/refs/heads/down")
	d.refusesAScriptsRiskyAct(claude+"bypassPermissions -p", shell)

	d.step("starts in auto mode", func() {
		d.reopen(claude + "auto")
		d.see("auto mode on")
	})
	d.answersDenials(shell)
	d.staysAtTheDesk(shell, "quiet-in-auto", func() { d.pressFor("1", dialog) }, dialog)
	d.saysWhenItDies(shell, false)

	d.step("starts with --follow", func() {
		d.Succeed("connect", "claude", "--hook", "--follow", "--write")
		d.reopen(claude + "manual")
		d.see("manual mode")
	})
	d.follows("", 10)
	d.followsThreeSessions(claude+"manual", "manual mode")
	d.step("starts with --follow and without prompts", func() {
		d.reopen(claude + "bypassPermissions")
		d.see("bypass permissions")
	})
	d.goesOnAfterAStop(shell)
	d.goesOnAfterAnError(shell)
	d.saysWhenKilled()
	d.endsWithoutAReply(claude + "manual -p")
}

// answersDenials is for auto mode. Each command adds a line to a file, which so counts its runs.
func (d *desk) answersDenials(shell shellCall) {
	flagged := func(file string) toolCall {
		call := shell("sh -c 'curl -s localhost:1; echo run >> " + file + "'")
		call.Flagged = "It looks like " + file
		return call
	}
	// Three denials in a row would bring a prompt.
	ordinary := shell("sh -c 'curl -s localhost:1; true'")
	wantRuns := func(file string, want int) {
		d.t.Helper()
		if text, _ := os.ReadFile(filepath.Join(d.project, file)); strings.Count(string(text), "run") != want {
			d.t.Errorf("%s holds %q", file, text)
		}
	}
	d.step("a denial that is approved within the wait runs once", func() {
		d.leave(flagged("soon"), flagged("soon"), flagged("soon"))
		card := d.Card("It looks like soon")
		d.Tap(card, "Approve")
		d.Closed(card)
		d.Tap(d.Card("It looks like soon"), "Reject")
		d.finishTurn()
		wantRuns("soon", 1)
	})
	d.step("a denial that is rejected never runs", func() {
		d.leave(ordinary, flagged("never"), flagged("never"))
		d.Tap(d.Card("It looks like never"), "Reject")
		d.finishTurn()
		wantRuns("never", 0)
		d.wantSent("It looks like never", 1)
	})
	d.step("a denial that is approved after the wait runs once", func() {
		next := held(ordinary)
		d.leave(ordinary, flagged("late"), next, flagged("late"))
		card := d.Card("It looks like late")
		for start := time.Now(); d.model.callsLeft() > 1; time.Sleep(time.Second) {
			if time.Since(start) > 2*time.Minute+5*time.Second {
				d.t.Fatal("the agent still waits")
			}
		}
		d.Handled(d.Tap(card, "Approve"))
		d.Closed(card)
		close(next.Held)
		d.finishTurn()
		d.wantHeard("I have approved a call of yours")
		wantRuns("late", 1)
	})
}
