//go:build interop && linux

package interop_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

func held(call toolCall) toolCall {
	call.Held = make(chan struct{})
	return call
}

func (d *desk) awaitFile(name string) {
	d.t.Helper()
	d.until(name, func() bool {
		_, err := os.Stat(filepath.Join(d.project, name))
		return err == nil
	})
}

// workingSession is what /status says of the session that is at a step.
func (d *desk) workingSession(step string) telegramtest.Message {
	d.t.Helper()
	d.Say("/status")
	return e2etest.MessageWith(d.Rig, "Step: "+step)
}

// stopLoop stops a turn between its first call and its second, and returns the chat's word that it has stopped.
func (d *desk) stopLoop(shell shellCall, name string) telegramtest.Message {
	d.t.Helper()
	second := held(shell("touch " + name + ".2"))
	d.leave(shell("touch "+name+".1"), second, shell("touch "+name+".3"))
	d.awaitFile(name + ".1")
	status := d.workingSession("touch " + name + ".1")
	e2etest.WantText(d.t, status.Text, " · shop · main · ", fmt.Sprintf("task-%d-please", d.turns), "working")
	d.Handled(d.Tap(status, "Stop"))
	close(second.Held)
	return d.Message(func(m telegramtest.Message) bool { return m.ID > status.ID && strings.Contains(m.Text, "has stopped") })
}

// isSteered is for the agent's most permissive mode. Without endsTheTurn, a stop can only refuse each further call.
func (d *desk) isSteered(shell shellCall, endsTheTurn bool) {
	d.step("Stop ends a loop, and the next prompt goes on", func() {
		d.stopLoop(shell, "loop")
		if endsTheTurn {
			time.Sleep(2 * time.Second) // Nothing announces that the model is not asked again.
			if d.model.callsLeft() != 1 {
				d.t.Error("the turn went on")
			}
		} else {
			d.finishTurn()
		}
		d.prompt(shell("touch resumed"))
		d.finishTurn()
		d.wantFile("loop.2", false)
		d.wantFile("loop.3", false)
		d.wantFile("resumed", true)
	})
	const words = "Use $(touch owned) and the blue theme"
	sendMessage := func(status telegramtest.Message, text string) {
		d.Handled(d.Tap(status, "Message"))
		prompt := d.Message(func(m telegramtest.Message) bool {
			return m.ID > status.ID && strings.Contains(m.Text, "what to tell it")
		})
		d.Handled(d.Fake.Person.Reply(prompt, text))
	}
	d.step("a message reaches the model in the middle of a turn, once", func() {
		second, last := held(shell("touch told.2")), held(shell("touch told.3"))
		d.leave(shell("touch told.1"), second, last)
		d.awaitFile("told.1")
		sendMessage(d.workingSession("touch told.1"), words)
		close(second.Held)
		d.until("the model to hear it", func() bool { return d.model.hasHeard(words) })
		close(last.Held)
		d.finishTurn()
		if count := strings.Count(d.model.lastHeard(), words); count != 1 {
			d.t.Errorf("the model has the message %d times", count)
		}
		d.wantFile("told.3", true)
		d.wantFile("owned", false)
	})
	d.step("a message after the last call is the next instruction", func() {
		d.Check(syscall.Mkfifo(filepath.Join(d.project, "slow"), 0o600))
		d.leave(shell("touch last; cat slow"))
		d.awaitFile("last")
		sendMessage(d.workingSession("touch last"), "One more thing")
		d.Check(os.WriteFile(filepath.Join(d.project, "slow"), nil, 0))
		d.until("the model to hear it", func() bool { return d.model.hasHeard("One more thing") })
		d.finishTurn()
		d.until("the turn to end", func() bool { return !strings.Contains(d.Succeed("status", "--json"), `"state":"working"`) })
	})
	d.step("an API error is reported once", func() {
		d.leave(toolCall{Fails: true})
		e2etest.WantText(d.t, e2etest.MessageWith(d.Rig, apiError).Text, "ended with an error")
		d.prompt()
		d.finishTurn()
		d.wantSent(apiError, 1)
	})
	d.step("without its program the guard lets nothing run", func() {
		call, next := held(shell("touch unguarded")), held(shell("true"))
		d.leave(call, next)
		d.Check(os.Rename(d.Binary, d.Binary+".moved"))
		close(call.Held)
		d.until("the model to hear of it", func() bool { return d.model.callsLeft() == 0 })
		d.Check(os.Rename(d.Binary+".moved", d.Binary))
		close(next.Held)
		d.finishTurn()
		d.wantFile("unguarded", false)
	})
}

// saysWhenItDies kills the agent, so the next step must open it again. asks is for a hook that asks about any change.
func (d *desk) saysWhenItDies(shell shellCall, asks bool) {
	d.step("a killed agent stops showing as working", func() {
		before := d.sent("process has gone")
		d.leave(shell("echo $PPID > agent.new; mv agent.new agent.pid"), held(shell("true")))
		if asks {
			d.Tap(d.Card("agent.pid"), "Approve")
		}
		d.awaitFile("agent.pid")
		text, _ := os.ReadFile(filepath.Join(d.project, "agent.pid"))
		pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
		d.Check(err)
		d.Check(syscall.Kill(pid, syscall.SIGKILL))
		d.killAgents()
		d.until("the session to go", func() bool { return !strings.Contains(d.Succeed("status", "--json"), `"state":"working"`) })
		d.until("the chat to hear of it", func() bool { return d.sent("process has gone") > before })
	})
}

// goesOnAfterAStop needs connect --follow.
func (d *desk) goesOnAfterAStop(shell shellCall) {
	d.step("a reply goes on after a stop", func() {
		stopped := d.stopLoop(shell, "paused")
		d.goOn(stopped, shell, "after-stop")
	})
}

// goesOnAfterAnError needs connect --follow.
func (d *desk) goesOnAfterAnError(shell shellCall) {
	d.step("a reply goes on after an error", func() {
		before := d.Say("/away")
		d.leave(toolCall{Fails: true})
		d.goOn(d.Message(func(m telegramtest.Message) bool { return m.ID > before.ID && strings.Contains(m.Text, apiError) }), shell, "after-error")
	})
}

func (d *desk) goOn(trouble telegramtest.Message, shell shellCall, task string) {
	d.t.Helper()
	d.until("a hook to wait for a reply", func() bool { return strings.Contains(d.Succeed("status", "--json"), `"takes_reply":true`) })
	d.model.plan(task, shell("touch "+task))
	d.Fake.Person.Reply(trouble, task)
	e2etest.MessageWith(d.Rig, turnEnd(task))
	d.wantFile(task, true)
}

func (d *desk) staysAtTheDesk(shell shellCall, branch string, approveAtDesk func(), dialog string) {
	d.step("a risky act at the desk is answered there, and sends nothing", func() {
		d.prompt(shell(forcePush(branch)))
		d.see(dialog)
		approveAtDesk()
		d.finishTurn()
		d.wantPushed(branch, true)
		d.wantSent("heads/"+branch, 0)
	})
}

// asksBesideTheCard is for an agent whose own prompt can show beside a card.
func (d *desk) asksBesideTheCard(shell shellCall, approveAtDesk func(), dialog string) {
	d.staysAtTheDesk(shell, "quiet", approveAtDesk, dialog)
	d.step("that prompt follows the person who leaves, for 12 hours", func() {
		d.prompt(shell(forcePush("left")))
		d.see(dialog)
		d.Say("/away")
		card := d.Card("heads/left")
		if !regexp.MustCompile(`Expires in 1[12] h`).MatchString(card.Text) {
			d.t.Errorf("the card reads:\n%s", card.Text)
		}
		d.Tap(card, "Approve")
		d.finishTurn()
		d.wantPushed("left", true)
	})
}
