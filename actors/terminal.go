package actors

import (
	"fmt"
	"strconv"
	"strings"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/card"
)

// terminal is the built-in channel: it prints questions, and reads answers that name their numbers.
type terminal struct {
	*world
	keys *keyboard
	open map[uint64]approval.ID
}

func newTerminal(w *world, keys *keyboard) *terminal {
	return &terminal{world: w, keys: keys, open: map[uint64]approval.ID{}}
}

func (t *terminal) receive(self *cell, message any) {
	switch m := message.(type) {
	case started:
		t.requests.tell(terminalStarted{self.pid})
		t.keys.start(self.pid)
	case show:
		t.open[m.request.Number] = m.request.ID
		t.printf("\n%s", strings.TrimRight(card.Terminal(m.request, t.now()), "\n"))
	case withdraw:
		delete(t.open, m.request.Number)
		t.printf("[%d] %s", m.request.Number, card.Outcome(m.request))
	case typed:
		t.read(self.pid, m.line)
	case typedTooMuch:
		t.printf("That line is over 64 KiB, so it decided nothing.")
	case actResult:
		if m.request != nil && m.request.Pending() {
			t.printf("Question %d does not offer that answer.", m.request.Number)
		}
	case revokedAll:
		t.printf("Grants revoked: %d.", m.count)
	case terminalEnded:
		t.requests.tell(m)
	}
}

func (t *terminal) read(self address, line string) {
	verb, rest := cutWord(line)
	switch verb = strings.ToLower(verb); {
	case verb == "":
		return
	case verb == "revoke" && rest == "":
		t.requests.tell(revokeAll{})
		return
	}
	word, rest := cutWord(rest)
	number, _ := strconv.ParseUint(strings.Trim(word, "[]"), 10, 64) // 0 is no question's number
	answer, understood := parseAnswer(verb, rest)
	id, open := t.open[number]
	switch {
	case !understood || number == 0:
		t.printf("That decided nothing. Type approve N, reject N or respond N <text>, where N is the number in brackets.")
	case !open:
		t.printf("No open question has the number %d.", number)
	case t.holdsToken(answer.Text):
		t.printf(tokenInResponse)
	default:
		t.requests.tell(toRequest{id, act{answer: answer, replyTo: self}})
	}
}

// parseAnswer takes any start of a verb. A lone "r" rejects, and responds when text follows.
func parseAnswer(verb, rest string) (answer approval.Answer, understood bool) {
	answer.By = approval.ByTerminal
	starts := func(full approval.Verb) bool {
		answer.Verb = full
		return strings.HasPrefix(string(full), verb)
	}
	if rest == "" {
		understood = starts(approval.Approve) || starts(approval.Reject) || starts(approval.Allow)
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

func (t *terminal) printf(format string, args ...any) {
	if _, err := fmt.Fprintf(t.Screen, format+"\n", args...); err != nil {
		// A question that cannot be printed must not count as shown.
		clear(t.open)
		t.requests.tell(terminalEnded{})
	}
}
