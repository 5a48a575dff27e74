//go:build interop && linux

package interop_test

import (
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
)

func TestInteropGemini(t *testing.T) {
	if outsideJail(t, "@google/gemini-cli@0.72.0") {
		return
	}
	d := newDesk(t, "functionDeclarations")
	d.addRemote()
	gate, arguments := d.gatedNotes()
	d.put(".gemini/settings.json", `{
  // Keep this.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "mcpServers": {"notes": {"command": %q, "args": %s}}
}`, gate, arguments)
	d.put(".gemini/trustedFolders.json", `{%q:"TRUST_FOLDER"}`, d.project)
	_, policy, _ := strings.Cut(d.Succeed("connect", "gemini", "--hook", "--write"), "--approval-mode auto_edit:")
	d.put(".gemini/policies/proceed.toml", "%s", policy)
	gemini := "GOOGLE_GEMINI_BASE_URL=" + d.modelURL + " GEMINI_API_KEY=made-up gemini -m gemini-2.5-flash"
	shell := shellNamed("run_shell_command")
	const dialog = "Allow once"
	reopen := func(flags string) {
		d.reopen(gemini + flags)
		d.see("Type your message")
	}

	d.step("by default the desk asks after Approve", func() {
		reopen("")
		d.prompt(shell("touch twice"))
		card := d.Card("touch twice")
		d.wantNoDialog(dialog)
		d.Tap(card, "Approve")
		e2etest.MessageWith(d.Rig, "only the desk can answer")
		d.pressFor("Enter", dialog)
		d.finishTurn()
		d.wantFile("twice", true)
	})
	d.step("closing the agent withdraws the card", func() {
		d.prompt(shell("touch closed"))
		card := d.Card("touch closed")
		reopen(" --approval-mode auto_edit")
		d.Closed(card)
	})
	d.obeysThePhone(shell)
	d.honoursAGrant(shell)
	d.usesTheTools(toolCall{Name: "mcp_proceed_request_approval", Input: askInput})
	d.editsUnderOneGrant(toolCall{Name: "write_file", Input: `{"file_path":"notes.txt","content":"draft\n"}`},
		toolCall{Name: "replace", Input: `{"file_path":"notes.txt","instruction":"Finish","old_string":"draft","new_string":"final"}`})
	d.step("a redirection needs no desk either", func() {
		d.prompt(shell("echo $(date) > dated"))
		d.Tap(d.Card("> dated"), "Approve")
		d.finishTurn()
		d.wantFile("dated", true)
	})
	d.step("a fetch asks", func() {
		d.prompt(toolCall{Name: "web_fetch", Input: `{"prompt":"Sum up ` + d.modelURL + `/page"}`})
		d.Tap(d.Card("Fetch "+d.modelURL+"/page"), "Reject")
		d.finishTurn()
	})
	d.step("Esc at the desk withdraws the card", func() {
		d.prompt(shell("touch interrupted"))
		card := d.Card("touch interrupted")
		d.pressFor("Escape", "Executing Hook")
		d.answeredAtTheDesk(card)
		d.wantFile("interrupted", false)
	})
	d.withTheBrokerDown("the desk asks", shell("touch down"), dialog, "down")

	d.step("starts without prompts", func() { reopen(" --yolo") })
	d.isGuarded(shell)
	d.step("Trust project spares the cards for ordinary commands", func() {
		d.leave(shell("touch trusted"), shell("mkdir trusted.too"))
		d.Tap(d.Card("touch trusted"), "Trust project")
		d.finishTurn()
		d.wantFile("trusted.too", true)
	})
	d.getsUnsavedWorkBack(shell, func() { reopen(" --yolo") })
	d.isSteered(shell, true)
	d.saysWhenItDies(shell, true)
	d.step("starts again", func() {
		d.Succeed("grants", "revoke", "--all")
		reopen(" --yolo")
	})
	d.isGated(toolCall{Name: "mcp_notes_write"})
	d.withTheBrokerDown("the guard asks at the desk", shell(forcePush("down")), dialog, "remote/refs/heads/down")
	d.refusesAScriptsRiskyAct(gemini+" --yolo -p", shell)

	d.step("starts with --follow", func() {
		d.Succeed("connect", "gemini", "--hook", "--follow", "--write")
		reopen("")
	})
	d.follows("Escape", 2)
	d.saysWhenKilled()
	d.endsWithoutAReply(gemini + " -p")

	d.step("an untrusted folder, where no hook runs, still asks at the desk", func() {
		d.put(".gemini/trustedFolders.json", `{%q:"DO_NOT_TRUST"}`, d.project)
		reopen(" --approval-mode auto_edit")
		d.prompt(shell("touch untrusted"))
		d.see(dialog)
		d.wantFile("untrusted", false)
	})
}
