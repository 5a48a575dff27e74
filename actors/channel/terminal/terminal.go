// Package terminal is the built-in console: it prints questions, and reads answers that name their numbers.
package terminal

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/link"
)

const name = "terminal"

// Spec describes the channel that reads input and writes output.
func Spec(input io.Reader, output io.Writer) channel.Spec {
	keys := &keyboard{input: input}
	return channel.Spec{Name: name, Title: "Terminal", Console: true, Describe: describe,
		New: func(env channel.Env) runtime.Actor {
			return &terminal{Env: env, keys: keys, printer: newPrinter(env, output)}
		}}
}

func describe(state link.ChannelState) approval.Trouble {
	switch state {
	case link.ChannelStalled:
		return approval.Trouble{
			Cause: "the broker's terminal takes no output",
			Fix:   "let it scroll again (Ctrl+Q), or read the pipe that it writes to",
		}
	case link.ChannelEnded:
		return approval.Trouble{
			Cause: "the terminal takes no more answers, because its input or output has ended",
			Fix:   "start proceed-mcp serve again",
		}
	default:
		return approval.Trouble{Cause: "answering where serve runs"}
	}
}

type terminal struct {
	channel.Env
	keys    *keyboard
	printer *printer
	// handled belongs to the line in hand, which may await its Reply.
	handled chan<- struct{}
	ended   bool
	told    link.ChannelState
}

func (t *terminal) Receive(self *runtime.Self, message any) {
	switch m := message.(type) {
	case runtime.Started:
		t.Broker.Tell(channel.Ready{Channel: name, Address: self.PID})
		t.keys.start(self.PID)
	case channel.Show:
		t.printer.addQuestion(m.Request)
	case channel.Withdraw:
		t.printer.withdraw(m.Request)
	case channel.Notify:
		t.printer.addLine(m.Message.Text)
	case channel.Reply:
		// An outcome is printed when its question is withdrawn.
		t.finishLine()
		if m.Note != "" && !m.Ended {
			t.printer.addLine(m.Note)
		}
	case typed:
		t.handled = m.handled
		if !t.read(channel.Sender{Channel: name, ReplyTo: self.PID}, m.line) {
			t.finishLine()
		}
	case typedTooMuch:
		t.printer.addLine("That line is over 64 KiB, so it decided nothing.")
	case inputEnded:
		t.ended = true
	case printed:
		t.printer.finish(m)
	case printStalled:
		t.printer.noteStall(m)
	case runtime.Stopped:
		t.printer.stall.Clear()
		t.finishLine()
		return
	default:
		panic(runtime.Unknown(message))
	}
	t.printer.printNext(self.PID)
	t.reportHealth()
}

func (t *terminal) reportHealth() {
	state := link.ChannelOK
	if t.ended || t.printer.broken {
		state = link.ChannelEnded
	} else if t.printer.isStalled() {
		state = link.ChannelStalled
	}
	if state != t.told {
		t.told = state
		t.Broker.Tell(channel.Health{Channel: name, State: state, Lasting: state != link.ChannelOK})
	}
}

func (t *terminal) finishLine() {
	if t.handled != nil {
		close(t.handled)
		t.handled = nil
	}
}

// read reports whether the line went to the broker.
func (t *terminal) read(from channel.Sender, line string) (passedOn bool) {
	verb, rest := channel.CutWord(line)
	verb = strings.ToLower(verb)
	if verb == "" {
		return false
	}
	word, text := channel.CutWord(rest)
	number, _ := strconv.ParseUint(strings.Trim(word, "[]"), 10, 64) // 0 is no question's number
	answer, understood := parseAnswer(verb, text)
	switch id, open := t.printer.open[number]; {
	case verb == "revoke" && rest == "":
		t.Broker.Tell(channel.Command{From: from, Name: channel.RevokeAll})
		return true
	case !understood || number == 0:
		t.printer.addLine("That decided nothing. Type approve N, reject N or respond N <text>, " +
			"where N is the number in brackets.")
	case !open:
		t.printer.addLine(fmt.Sprintf("No open question has the number %d.", number))
	default:
		t.Broker.Tell(channel.Answered{From: from, Request: id, Answer: answer})
		return true
	}
	return false
}

// parseAnswer takes any start of a verb. A lone "r" rejects, and responds when text follows.
func parseAnswer(verb, rest string) (answer approval.Answer, understood bool) {
	starts := func(full approval.Verb) bool {
		answer.Verb = full
		return strings.HasPrefix(string(full), verb)
	}
	if rest == "" {
		understood = slices.ContainsFunc([]approval.Verb{
			approval.Approve, approval.Reject, approval.Allow, approval.Always, approval.Trust,
		}, starts)
		return answer, understood
	}
	if starts(approval.Respond) {
		answer.Text = rest
		return answer, true
	}
	choice, err := strconv.Atoi(strings.TrimSpace(rest))
	answer.Choice = choice - 1
	understood = starts(approval.Choose) && err == nil
	return answer, understood
}
