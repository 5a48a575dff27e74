package broker

import (
	"log/slog"

	"proceed-mcp/actors/channel"
	"proceed-mcp/actors/runtime"
	"proceed-mcp/state/approval"
)

// step is the router's handling of one message, which all its concerns share. A concern changes its own state, and
// leaves here what must be recorded and whom to tell. It sends nothing itself, so a test needs no running actor.
type step struct {
	now       approval.Instant
	directory *directory
	out       commit
	// mail goes to requests after out has gone to the journal, so whatever they record comes after it.
	mail []toRequest
	// wakesAll makes every live request take a step.
	wakesAll bool

	router runtime.Address
	clock  runtime.Clock
	log    *slog.Logger
}

type logLine struct {
	text       string
	attributes []any
}

func (s *step) people() approval.People { return s.directory.People }

func (s *step) tell(id approval.ID, message any) { s.mail = append(s.mail, toRequest{id, message}) }

func (s *step) reply(to channel.Sender, reply channel.Reply) {
	reply.Act = to.Act
	s.out.tell(to.ReplyTo, reply)
}

// logAfterWrite keeps the log from reporting a change that a crash could still undo.
func (s *step) logAfterWrite(text string, attributes ...any) {
	s.out.tellLater(s.router, logLine{text, attributes})
}
