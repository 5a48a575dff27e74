//go:build interop && linux

package interop_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
)

func TestInteropOpenCode(t *testing.T) {
	if outsideJail(t, "opencode-ai@1.19.5") {
		return
	}
	d := newDesk(t, `"name":"bash"`)
	d.addRemote()
	gate, arguments := d.gatedNotes()
	configure := func(settings string, flags ...string) {
		d.put(".config/opencode/opencode.jsonc", `{
  // Keep this.
  "model": "scripted/one", %s
  "provider": {"scripted": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%s/v1", "apiKey": "made-up"}, "models": {"one": {}}}},
}`, settings, d.modelURL)
		d.Succeed(append([]string{"connect", "opencode", "--write"}, flags...)...)
	}
	// With any plugin, OpenCode first tries to install a package of its own, which ours does not need.
	const opencode, dialog = "npm_config_offline=true OPENCODE_DISABLE_MODELS_FETCH=1 opencode", "Allow once"
	reopen := func() {
		d.reopen(opencode)
		d.see("Ask anything")
	}
	shell, notes := shellNamed("bash"), filepath.Join(d.project, "notes.txt")

	d.step("starts with the older shape", func() {
		configure("", "--v1")
		reopen()
	})
	d.usesTheTools(toolCall{Name: "proceed_request_approval", Input: askInput})

	d.step("starts with prompts", func() {
		configure(`"permission": "ask",`, "--hook")
		reopen()
	})
	d.obeysThePhone(shell)
	d.honoursAGrant(shell)
	d.usesTheTools(toolCall{Name: "proceed_request_approval", Input: askInput})
	d.editsUnderOneGrant(toolCall{Name: "write", Input: fmt.Sprintf(`{"filePath":%q,"content":"draft\n"}`, notes)},
		toolCall{Name: "edit", Input: fmt.Sprintf(`{"filePath":%q,"oldString":"draft","newString":"final"}`, notes)})
	d.asksOnceForARiskyAct(shell)
	d.step("a call that leaves the project asks once", func() {
		d.leave(toolCall{Name: "bash", Input: fmt.Sprintf(`{"command":"touch outside","workdir":%q}`, d.Home)})
		d.Tap(d.Card("external_directory"), "Approve")
		d.finishTurn()
		d.wantFile("../outside", true)
		d.wantSent("touch outside", 1)
	})
	d.step("a prompt that the desk answers soon sends nothing", func() {
		d.prompt(shell("touch quiet"))
		d.pressFor("Enter", dialog)
		d.finishTurn()
		d.wantSent("touch quiet", 0)
	})
	d.step("an answer at the desk withdraws the card", func() {
		d.leave(shell("touch desk"))
		card := d.Card("touch desk")
		d.pressFor("Enter", dialog)
		d.answeredAtTheDesk(card)
		d.finishTurn()
		d.wantFile("desk", true)
	})
	d.withTheBrokerDown("the desk asks", shell("touch down"), dialog, "down")

	d.step("starts with its defaults", func() {
		configure(fmt.Sprintf(`"mcp": {"servers": {"notes": {"type": "local", "codemode": false, "command": [%q,%s}}},`, gate, arguments[1:]), "--hook")
		reopen()
	})
	d.isGuarded(shell)
	d.getsUnsavedWorkBack(shell, reopen)
	d.isSteered(shell, true)
	d.step("a question that only the desk can answer is reported", func() {
		d.leave(toolCall{Name: "question", Input: `{"questions":[{"question":"Which cache?","header":"Cache","options":[{"label":"Redis","description":"A server"}]}]}`})
		e2etest.WantText(d.t, e2etest.MessageWith(d.Rig, "Which cache?").Text, "only the desk")
		d.pressFor("Enter", "Type your own")
		d.finishTurn()
	})
	d.saysWhenItDies(shell, false)
	d.step("starts again", func() {
		reopen()
	})
	d.isGated(toolCall{Name: "notes_write"})
	d.withTheBrokerDown("the guard denies", shell(forcePush("down")), "", "remote/refs/heads/down")
	d.refusesAScriptsRiskyAct(opencode+" run", shell)

	d.step("starts with --follow", func() {
		configure("", "--hook", "--follow")
		reopen()
	})
	d.goesOnAfterAStop(shell)
	d.goesOnAfterAnError(shell)
	d.follows("", 2)
	d.saysWhenKilled()
	d.endsWithoutAReply(opencode + " run")
}
