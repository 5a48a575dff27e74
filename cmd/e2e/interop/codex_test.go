//go:build interop && linux

package interop_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestInteropCodex(t *testing.T) {
	if outsideJail(t, "@openai/codex@0.177.4") {
		return
	}
	d := newDesk(t, `"name":"exec_command"`)
	d.addRemote()
	gate, arguments := d.gatedNotes()
	// Its background server keeps a session for some time after the terminal has gone.
	d.put(".codex/config.toml", `thread_unload_delay_secs = 2
model = "scripted"
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "MADE_UP_KEY"
[projects.%q]
trust_level = "trusted"
[mcp_servers.notes]
command = %q
args = %s
`, d.modelURL, d.project, gate, arguments)
	d.Succeed("connect", "codex", "--write")
	plain := func(command string) toolCall {
		return toolCall{Name: "exec_command", Input: fmt.Sprintf(`{"cmd":%q}`, command)}
	}
	shell := func(command string) toolCall {
		return toolCall{Name: "exec_command", Input: fmt.Sprintf(`{"cmd":%q,"sandbox_permissions":"require_escalated","justification":"A step"}`, command)}
	}
	const codex, dialog = "MADE_UP_KEY=made-up codex", "Yes, proceed"
	trust := func() {
		d.reopen(codex)
		d.see("Trust all")
		d.press("2")
		d.pressFor("Enter", "Trust all")
		d.see("Ask Codex")
	}

	d.open(codex)
	d.step("starts without a hook", func() { d.see("Ask Codex") })
	d.usesTheTools(toolCall{Namespace: "mcp__proceed", Name: "request_approval", Input: askInput})
	d.step("asks to trust the hook", func() {
		d.Succeed("connect", "codex", "--hook", "--write")
		trust()
	})
	d.obeysThePhone(shell)
	d.honoursAGrant(shell)
	d.asksOnceForARiskyAct(shell)
	d.step("a patch is judged in the folder that the model chose, and asks once", func() {
		d.Check(os.Mkdir(filepath.Join(d.project, "sub"), 0o700))
		patch := "apply_patch <<'END'\n*** Begin Patch\n*** Add File: ../.codex/config.toml\n+# patched\n*** End Patch\nEND"
		d.prompt(toolCall{Name: "exec_command", Input: fmt.Sprintf(`{"cmd":%q,"workdir":"sub"}`, patch)})
		card := d.Card("+# patched")
		if !strings.Contains(card.Text, "Add .codex/config.toml (+1 line)") {
			d.t.Errorf("the card reads:\n%s", card.Text)
		}
		d.Tap(card, "Approve")
		d.finishTurn()
		d.wantFile(".codex/config.toml", true)
	})
	d.step("a patch among other commands is judged as a command", func() {
		d.prompt(shell("apply_patch <<'END'\n*** Begin Patch\n*** Add File: .env\n+A=1\n*** End Patch\nEND\ntouch patched"))
		d.Tap(d.Card("Add File: .env"), "Approve")
		d.finishTurn()
		d.wantFile("patched", true)
	})
	d.step("a patch after cd asks once", func() {
		d.prompt(plain("cd sub && apply_patch <<'END'\n*** Begin Patch\n*** Add File: .env\n+B=2\n*** End Patch\nEND"))
		d.Tap(d.Card("Add sub/.env"), "Approve")
		d.finishTurn()
		d.wantFile("sub/.env", true)
	})
	d.step("Esc at the desk withdraws the card", func() {
		d.prompt(shell("touch interrupted"))
		card := d.Card("touch interrupted")
		d.see("answer in the chat")
		d.wantNoDialog(dialog)
		d.press("Escape")
		d.until("the card to close", func() bool { return !d.Fake.Message(card.ID).IsCard() })
		d.wantFile("interrupted", false)
	})
	d.step("/here brings a waiting prompt to the desk", func() {
		d.prompt(shell("touch here"))
		d.Card("touch here")
		d.Say("/here")
		d.pressFor("Enter", dialog)
		d.finishTurn()
		d.wantFile("here", true)
		d.Say("/away")
	})
	d.withTheBrokerDown("the desk asks", shell("touch down"), dialog, "down")

	d.step("its own review goes first", func() {
		d.reopen(codex + " -c approvals_reviewer=auto_review")
		d.see("Ask Codex")
		d.leave(shell("touch reviewed"))
		d.see("Request denied") // The scripted reviewer gives no verdict.
		d.wantSent("touch reviewed", 0)
	})

	withoutPrompts := func() {
		d.reopen(codex + " --dangerously-bypass-approvals-and-sandbox")
		d.see("Ask Codex")
	}
	d.step("starts without prompts", withoutPrompts)
	d.isGuarded(plain)
	d.step("a shell that would take typing asks", func() {
		d.leave(toolCall{Name: "exec_command", Input: `{"cmd":"bash","tty":true}`})
		d.Tap(d.Card("Run: bash"), "Reject")
		d.finishTurn()
	})
	d.getsUnsavedWorkBack(plain, withoutPrompts)
	d.isSteered(plain, false)
	d.saysWhenItDies(plain, false)
	d.step("starts again", withoutPrompts)
	d.isGated(toolCall{Namespace: "mcp__notes", Name: "write"})
	d.withTheBrokerDown("the guard denies", plain(forcePush("down")), "", "remote/refs/heads/down")

	d.step("starts with --follow", func() {
		d.Succeed("connect", "codex", "--hook", "--follow", "--write")
		trust()
	})
	d.follows("", 2)
	d.saysWhenKilled()
	d.endsWithoutAReply(codex + " exec")
}
