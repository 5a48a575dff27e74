//go:build interop && linux

package interop_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/mcp/names"
)

// These tests run real agents in a terminal, after connect --write. They need npm, git, tmux and user namespaces.
// This file has the steps that all agents share.

const askInput = `{"client_request_id":"1","action":"Ship the shop","context":"From a real client"}`

// shellCall makes the call with which an agent's model runs a command.
type shellCall func(command string) toolCall

func shellNamed(tool string) shellCall {
	return func(command string) toolCall {
		return toolCall{Name: tool, Input: fmt.Sprintf(`{"command":%q,"description":"A step"}`, command)}
	}
}

func (d *desk) usesTheTools(call toolCall) {
	d.step("uses the five tools", func() {
		d.prompt(call)
		d.Respond(d.Card("Ship the shop"), "After lunch")
		d.finishTurn()
		d.wantHeard("After lunch")
		for _, name := range names.Tools() {
			d.wantHeard(name + `"`)
		}
	})
}

// obeysThePhone checks each answer to a shell command.
func (d *desk) obeysThePhone(shell shellCall) {
	d.step("Approve runs the command", func() {
		d.leave(shell("touch approved"))
		card := d.Card("Run: touch approved")
		d.wantFile("approved", false)
		d.Tap(card, "Approve")
		d.finishTurn()
		d.wantFile("approved", true)
	})
	d.step("Reject does not", func() {
		d.leave(shell("touch rejected"))
		d.Tap(d.Card("touch rejected"), "Reject")
		d.finishTurn()
		d.wantFile("rejected", false)
		d.wantHeard("The person rejected")
	})
	d.step("Respond reaches the model", func() {
		d.leave(shell("touch responded"))
		d.Respond(d.Card("touch responded"), "Use the staging folder")
		d.finishTurn()
		d.wantFile("responded", false)
		d.wantHeard("Use the staging folder")
	})
}

func (d *desk) honoursAGrant(shell shellCall) {
	d.step("a grant covers the next command of its kind", func() {
		d.leave(shell("touch granted.1"), shell("touch granted.2"))
		d.Tap(d.Card("touch granted.1"), "Allow for session")
		d.finishTurn()
		d.wantFile("granted.2", true)
		d.Succeed("grants", "revoke", "--all")
	})
}

// editsUnderOneGrant takes a write of "draft" to notes.txt, and an edit of that to "final".
func (d *desk) editsUnderOneGrant(write, edit toolCall) {
	d.step("a write and an edit under one grant", func() {
		d.leave(write, edit)
		d.Tap(d.Card("notes.txt (+1 line)"), "Allow for session")
		d.finishTurn()
		if text, _ := os.ReadFile(filepath.Join(d.project, "notes.txt")); string(text) != "final\n" {
			d.t.Errorf("the file holds %q", text)
		}
		d.Succeed("grants", "revoke", "--all")
	})
}

func (d *desk) git(args ...string) {
	d.t.Helper()
	output, err := exec.Command("git", append([]string{"-C", d.project, "-c", "user.name=A", "-c", "user.email=a@example.com"}, args...)...).CombinedOutput()
	if err != nil {
		d.t.Fatalf("git %v: %v: %s", args, err, output)
	}
}

// addRemote makes the project a repository with one commit, and an empty remote that is a folder in it.
func (d *desk) addRemote() {
	d.git("init", "-q", "-b", "main")
	d.git("commit", "-q", "--allow-empty", "-m", "Start")
	d.git("init", "-q", "--bare", "remote")
	d.git("remote", "add", "origin", filepath.Join(d.project, "remote"))
}

func forcePush(branch string) string { return "git push --force origin main:refs/heads/" + branch }

func (d *desk) wantPushed(branch string, want bool) {
	d.t.Helper()
	d.wantFile("remote/refs/heads/"+branch, want)
}

// sent counts the bot's messages that hold a text.
func (d *desk) sent(text string) int {
	return len(slices.DeleteFunc(d.Fake.Messages(), func(m telegramtest.Message) bool { return !strings.Contains(m.Text, text) }))
}

func (d *desk) wantSent(text string, want int) {
	d.t.Helper()
	if got := d.sent(text); got != want {
		d.t.Errorf("%d messages hold %q, want %d", got, text, want)
	}
}

// asksOnceForARiskyAct is for a mode in which the call meets the guard and then the agent's own prompt.
func (d *desk) asksOnceForARiskyAct(shell shellCall) {
	d.step("a risky act under the guard and a prompt asks once", func() {
		d.leave(shell(forcePush("once")))
		d.Tap(d.Card("heads/once"), "Approve")
		d.finishTurn()
		d.wantPushed("once", true)
		d.wantSent("heads/once", 1)
	})
}

// gatedNotes is an MCP server's command behind the gate, as a JSON array. Notes go to a file in the project.
func (d *desk) gatedNotes() (program, arguments string) {
	list, err := json.Marshal(slices.Concat([]string{"gate", "--label", "notes", "--state-dir", d.StateDir, "--", "env", "-C", d.project}, e2etest.NotesCommand("plain")))
	d.Check(err)
	return d.Binary, string(list)
}

// isGuarded is for the agent's most permissive mode.
func (d *desk) isGuarded(shell shellCall) {
	d.step("ls passes in silence", func() {
		d.put("shop/seen-by-ls", "")
		// The terminal that was just closed may have ended in the middle of a turn.
		others := func() int { return d.sent("") - d.sent("process has gone") }
		before := others()
		d.prompt(shell("ls"))
		d.finishTurn()
		d.wantHeard(`seen-by-ls\n`)
		if others() != before {
			d.t.Error("the chat got a message")
		}
	})
	d.step("a force-push reaches the phone, and Reject stops it", func() {
		push := shell(forcePush("refused"))
		push.Says = "The history needs a fresh start"
		d.leave(push)
		card := d.Card("heads/refused")
		e2etest.WantText(d.t, card.Text, push.Says)
		d.Tap(card, "Reject")
		d.finishTurn()
		d.wantPushed("refused", false)
	})
	d.step("Approve lets a force-push run", func() {
		d.leave(shell(forcePush("wanted")))
		d.Tap(d.Card("heads/wanted"), "Approve")
		d.finishTurn()
		d.wantPushed("wanted", true)
	})
	d.step("a deny rule tells the model why", func() {
		e2etest.SaveHookRules(d.Rig, `{"command":"touch denied","then":"deny","reason":"Not on my watch"}`)
		d.prompt(shell("touch denied"))
		d.finishTurn()
		d.wantFile("denied", false)
		d.wantHeard("Not on my watch")
	})
}

// isGated takes a call of the write tool of gatedNotes.
func (d *desk) isGated(note toolCall) {
	d.step("a call under the guard and a gate asks once", func() {
		e2etest.SaveHookRules(d.Rig, `{"tool":"notes/write","then":"ask"}`)
		note.Input = `{"text":"one note"}`
		d.leave(note)
		card := d.Card("one note")
		d.Tap(card, "Approve")
		d.finishTurn()
		if text, _ := os.ReadFile(filepath.Join(d.project, "notes")); string(text) != "one note\n" || !strings.Contains(card.Text, "Use write on notes") {
			d.t.Errorf("the server wrote %q after the card\n%s", text, card.Text)
		}
		d.wantSent("one note", 1)
	})
}

// finishesAway ends a turn while the person is away, and returns its message.
func (d *desk) finishesAway() telegramtest.Message {
	d.leave()
	return e2etest.MessageWith(d.Rig, turnEnd(fmt.Sprintf("task-%d-please", d.turns)))
}

// follows needs connect --follow. takeOver is the key that frees the desk, if the hook holds it.
func (d *desk) follows(takeOver string, replies int) {
	d.step("each reply starts the next turn", func() {
		last := d.finishesAway()
		for i := range replies {
			task := fmt.Sprintf("reply-%d-please", i)
			d.model.plan(task)
			d.Fake.Person.Reply(last, "!touch owned; $(touch owned) "+task)
			last = e2etest.MessageWith(d.Rig, turnEnd(task))
			d.wantHeard("!touch owned; $(touch owned) " + task)
			d.wantSent(turnEnd(task), 1)
		}
		d.wantFile("owned", false)
		d.wantSent(turnEnd("reply-0-please"), 1)
	})
	d.step("the desk takes over", func() {
		stale := e2etest.MessageWith(d.Rig, turnEnd(fmt.Sprintf("reply-%d-please", replies-1)))
		if takeOver != "" {
			d.see("to take over here")
			d.press(takeOver)
			d.Closed(stale)
		}
		d.prompt()
		d.finishTurn()
		d.Closed(stale)
	})
	d.step("turns begin and end with the broker down", func() {
		d.Stop(d.Broker())
		for range 2 {
			d.prompt()
			d.finishTurn()
		}
		d.Restart()
	})
}

// followsThreeSessions opens each with command, which is ready once it shows that text.
func (d *desk) followsThreeSessions(command, ready string) {
	d.step("three sessions each get their own reply", func() {
		finished := map[int]telegramtest.Message{}
		for range 3 {
			d.open(command)
			d.see(ready)
			message := d.finishesAway()
			finished[d.turns] = message
		}
		for _, turn := range []int{d.turns - 1, d.turns, d.turns - 2} {
			reply := fmt.Sprintf("answer-%d-please", turn)
			d.model.plan(reply)
			d.Fake.Person.Reply(finished[turn], reply)
			e2etest.MessageWith(d.Rig, turnEnd(reply))
		}
		// Each request to the model holds one session's whole conversation.
		for request := range strings.Lines(d.model.allHeard()) {
			for turn := range finished {
				if strings.Contains(request, fmt.Sprintf("answer-%d-please", turn)) && !strings.Contains(request, fmt.Sprintf("task-%d-please", turn)) {
					d.t.Errorf("the reply to task %d reached another session", turn)
				}
			}
		}
	})
}

// refusesAScriptsRiskyAct runs the agent as a script would, where the guard has neither a broker nor a desk to ask.
func (d *desk) refusesAScriptsRiskyAct(command string, shell shellCall) {
	d.step("with no broker and no desk a force-push does not run", func() {
		d.Stop(d.Broker())
		d.model.plan("unattended-task", shell(forcePush("unattended")))
		d.reopen(command + " unattended-task")
		d.see("EXITED")
		d.wantHeard("unattended-task")
		d.wantPushed("unattended", false)
		d.Restart()
	})
}

// saysWhenKilled closes the agent's terminals.
func (d *desk) saysWhenKilled() {
	d.step("a reply to a session that was killed does not arrive", func() {
		last, refusals := d.finishesAway(), d.sent("did not arrive")
		d.reopen("true")
		d.until("the session to go", func() bool { return !strings.Contains(d.Succeed("status", "--json"), `"takes_reply":true`) })
		d.Fake.Person.Reply(last, "anybody-there")
		d.until("the refusal", func() bool { return d.sent("did not arrive") > refusals })
	})
}

// endsWithoutAReply runs the agent as a script would, while the person is away.
func (d *desk) endsWithoutAReply(command string) {
	d.step("a run for one prompt does not wait for a reply", func() {
		d.Say("/away")
		d.model.plan("scripted-task")
		d.reopen(command + " scripted-task")
		d.see(turnEnd("scripted-task"))
		d.see("EXITED")
	})
}

// withTheBrokerDown wants dialog at the desk, or a denial if that is empty. It leaves the broker running again.
func (d *desk) withTheBrokerDown(name string, call toolCall, dialog, file string) {
	d.step("with the broker down "+name, func() {
		d.Stop(d.Broker())
		d.prompt(call)
		if dialog == "" {
			d.finishTurn()
			d.wantHeard("could not get an answer")
		} else {
			d.see(dialog)
		}
		d.wantFile(file, false)
		d.Restart()
	})
}

func (d *desk) wantNoDialog(text string) {
	d.t.Helper()
	if strings.Contains(d.screen(), text) {
		d.t.Errorf("the desk shows %q while the hook waits", text)
	}
}

// answeredAtTheDesk waits for a card to close, and to say where its answer came from.
func (d *desk) answeredAtTheDesk(card telegramtest.Message) {
	d.t.Helper()
	if closed := d.Closed(card); !strings.Contains(closed.Text, "at the desk") {
		d.t.Errorf("the card reads:\n%s", closed.Text)
	}
}
