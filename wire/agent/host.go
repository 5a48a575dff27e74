// Package agent is what coding agents have in common, in a form that is the same for all of them.
//
// A Host reads an Event, which says what happened, and an Act, which says what a tool call would do. Package hook
// decides, and the Host words the Verdict. Each agent has a package below this one, and package agents lists them.
package agent

import (
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Host is an agent that runs the hook: all that is particular to its events and replies.
// The command line names it, since an event does not show whose it is.
type Host interface {
	// Name is the agent on the command line, on cards and in rules.
	Name() string
	// Timeout is how long the agent waits for a hook whose entry sets no limit.
	Timeout() time.Duration
	// Identify fills in the event from its members. A broken event has only those before the fault.
	Identify(e *Event)
	// Act reads the tool call.
	Act(e *Event) Act
	// Reply puts a verdict in the agent's format. Nil means that nothing is printed.
	Reply(e *Event, v Verdict) jsontext.Value
	// Turn says how a turn ended, and how a reply can start the next.
	Turn(e *Event, s Streams) Turn
}

// OpenPromptLifetime is how long a card stays answerable while its prompt is open at the desk.
const OpenPromptLifetime = 12 * time.Hour

// ChangeMarker is a Host that has no event for its prompts. It sets MayChange instead, so --changes applies to it.
type ChangeMarker interface{ MarksChanges() }

// Decision is what becomes of a tool call. The values are the words that most hosts use.
type Decision string

const (
	Abstain   Decision = ""
	Allow     Decision = "allow"
	Deny      Decision = "deny"
	AskAtDesk Decision = "ask"
)

// Verdict is the hook's answer, before it is put in a host's format.
type Verdict struct {
	Decision Decision
	Reason   string
	// Input replaces the tool's input. Claude Code needs it to skip the dialogs of plans and questions.
	Input jsontext.Value
	// Stop comes with Deny, and ends the turn too where the host can.
	Stop bool
	// Message is for the model, on an event that TakesMessage. It never comes with Deny.
	Message string
}

// DecisionReply is a verdict to Gemini CLI and OpenCode, and the next instruction to several hosts.
type DecisionReply struct {
	Decision Decision `json:"decision"`
	Reason   string   `json:"reason,omitzero"`
}

// Encode gives a reply as one line of JSON.
func Encode[Reply any](reply Reply) jsontext.Value {
	encoded, _ := json.Marshal(reply, jsontext.AllowInvalidUTF8(true)) // Replies hold only text and checked JSON.
	return encoded
}

// PrintLine prints nothing for nil.
func PrintLine(out io.Writer, reply jsontext.Value) error {
	if reply == nil {
		return nil
	}
	_, err := out.Write(append(reply, '\n'))
	return err
}

// Streams connect the hook to its host.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}
