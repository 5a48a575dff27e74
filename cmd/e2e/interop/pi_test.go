//go:build interop && linux

package interop_test

import (
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
)

func TestInteropPi(t *testing.T) {
	if outsideJail(t, "@mariozechner/pi-coding-agent@0.73.1") {
		return
	}
	d := newDesk(t, `"name":"bash"`)
	d.addRemote()
	d.put(".pi/agent/models.json", `{"providers":{"scripted":
{"baseUrl":"%s/v1","api":"openai-completions","apiKey":"made-up","models":[{"id":"one"}]}}}`, d.modelURL)
	const pi, dialog = "PI_OFFLINE=1 pi --model scripted/one", "wants your approval"
	shell := shellNamed("bash")
	reopen := func(flags ...string) {
		d.Succeed(append([]string{"connect", "pi", "--hook", "--write"}, flags...)...)
		d.reopen(pi)
		d.see("proceed.js")
	}

	// Pi has no prompts, so rules make the guard ask.
	d.step("starts with rules that ask", func() {
		e2etest.SaveHookRules(d.Rig, `{"command":"touch","then":"ask"},{"edit":"*.txt","then":"ask"}`)
		reopen()
	})
	d.obeysThePhone(shell)
	d.step("a write and an edit each ask", func() {
		d.leave(toolCall{Name: "write", Input: `{"path":"@notes.txt","content":"draft\n"}`},
			toolCall{Name: "edit", Input: `{"path":"notes.txt","edits":[{"oldText":"draft","newText":"final"}]}`})
		d.Tap(d.Card("Write notes.txt (+1 line)"), "Approve")
		d.Tap(d.Card("+final"), "Approve")
		d.finishTurn()
		d.wantFile("notes.txt", true)
	})
	d.asksOnceForARiskyAct(shell)
	d.step("Esc at the desk withdraws the card", func() {
		d.leave(shell("touch interrupted"))
		card := d.Card("touch interrupted")
		d.press("Escape")
		d.answeredAtTheDesk(card)
		d.wantFile("interrupted", false)
	})
	d.step("after /here the guard asks at the desk", func() {
		d.Say("/here")
		d.prompt(shell("touch here"))
		d.see(dialog)
		d.press("Down")
		d.pressFor("Enter", dialog)
		d.finishTurn()
		d.wantFile("here", true)
		d.wantSent("touch here", 0)
		d.Say("/away")
	})

	d.step("starts without rules", func() {
		e2etest.SaveHookRules(d.Rig, "")
		reopen()
	})
	d.isGuarded(shell)
	d.getsUnsavedWorkBack(shell, func() { reopen() })
	d.isSteered(shell, true)
	d.asksBesideTheCard(shell, func() {
		d.press("Down")
		d.pressFor("Enter", dialog)
	}, dialog)
	d.saysWhenItDies(shell, false)
	d.step("starts again", func() { reopen() })
	d.withTheBrokerDown("the guard asks at the desk", shell(forcePush("down")), dialog, "remote/refs/heads/down")
	d.refusesAScriptsRiskyAct(pi+" -p", shell)

	d.step("starts with --follow", func() { reopen("--follow") })
	d.goesOnAfterAStop(shell)
	d.goesOnAfterAnError(shell)
	d.follows("", 2)
	d.followsThreeSessions(pi, "proceed.js")
	d.saysWhenKilled()
	d.endsWithoutAReply(pi + " -p")
}
