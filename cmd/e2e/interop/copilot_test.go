//go:build interop && linux

package interop_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
)

func TestInteropCopilot(t *testing.T) {
	if outsideJail(t, "@github/copilot@1.0.102") {
		return
	}
	d := newDesk(t, `"name":"bash"`)
	d.addRemote()
	gate, arguments := d.gatedNotes()
	d.put(".copilot/config.json", `{"trustedFolders":[%q]}`, d.project)
	d.put(".copilot/mcp-config.json", `{"mcpServers":{"notes":{"type":"stdio","command":%q,"args":%s,"tools":["*"]}}}`, gate, arguments)
	d.Succeed("connect", "copilot", "--hook", "--write")
	copilot := "COPILOT_OFFLINE=true COPILOT_PROVIDER_BASE_URL=" + d.modelURL + "/v1 COPILOT_MODEL=scripted copilot"
	shell, notes := shellNamed("bash"), filepath.Join(d.project, "notes.txt")
	const dialog = "Do you want to"
	reopen := func(flags string) {
		d.reopen(copilot + flags)
		d.see("? help")
	}

	d.step("starts", func() { reopen("") })
	d.obeysThePhone(shell)
	d.honoursAGrant(shell)
	d.usesTheTools(toolCall{Name: "proceed-request_approval", Input: askInput})
	d.editsUnderOneGrant(toolCall{Name: "create", Input: fmt.Sprintf(`{"path":%q,"file_text":"draft\n"}`, notes)},
		toolCall{Name: "edit", Input: fmt.Sprintf(`{"path":%q,"old_str":"draft","new_str":"final"}`, notes)})
	d.asksOnceForARiskyAct(shell)
	d.step("/here brings a waiting prompt to the desk", func() {
		d.prompt(shell("touch here"))
		d.see("Waiting for your answer in the chat")
		d.wantNoDialog(dialog)
		d.Say("/here")
		d.pressFor("Enter", dialog)
		d.finishTurn()
		d.wantFile("here", true)
		d.Say("/away")
	})
	d.withTheBrokerDown("the desk asks", shell("touch down"), dialog, "down")

	d.step("starts without prompts", func() { reopen(" --allow-all") })
	d.isGuarded(shell)
	d.getsUnsavedWorkBack(shell, func() { reopen(" --allow-all") })
	d.isSteered(shell, true)
	d.step("a question that only the desk can answer is reported", func() {
		d.leave(toolCall{Name: "ask_user", Input: `{"message":"Which cache?","requestedSchema":{"properties":{"cache":{"type":"string"}}}}`})
		e2etest.MessageWith(d.Rig, "only the desk can answer")
		d.pressFor("C-d", "ctrl+d decline")
		d.finishTurn()
	})
	d.saysWhenItDies(shell, false)
	d.step("starts again", func() {
		reopen(" --allow-all")
	})
	d.isGated(toolCall{Name: "notes-write"})
	d.step("Ctrl+C at the desk withdraws the card", func() {
		d.prompt(shell(forcePush("interrupted")))
		card := d.Card("heads/interrupted")
		d.press("C-c")
		d.answeredAtTheDesk(card)
		d.wantPushed("interrupted", false)
	})
	d.withTheBrokerDown("the guard asks at the desk", shell(forcePush("down")), dialog, "remote/refs/heads/down")
	d.refusesAScriptsRiskyAct(copilot+" --allow-all -p", shell)

	d.step("starts with --follow", func() {
		d.Succeed("connect", "copilot", "--hook", "--follow", "--write")
		reopen("")
	})
	d.follows("C-c", 8)
	d.saysWhenKilled()
	d.endsWithoutAReply(copilot + " -p")
}
