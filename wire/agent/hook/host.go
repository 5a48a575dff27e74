package hook

import (
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Host is the coding agent that runs the hook. An event does not show which, since several agents use Claude Code's names.
type Host string

// The agents that have hooks.
const (
	Claude   Host = "claude"
	Codex    Host = "codex"
	Gemini   Host = "gemini"
	Cursor   Host = "cursor"
	Copilot  Host = "copilot"
	OpenCode Host = "opencode"
)

// dialect is all that is particular to one host. Each host's file has its implementation.
type dialect interface {
	// timeout is how long the host waits for a hook whose entry sets no limit.
	timeout() time.Duration
	// identify fills in the event from its members. A broken event has only those before the fault.
	identify(e *event)
	// act reads the tool call.
	act(e *event) act
	// phrase puts a verdict in the host's format. Nil means that nothing is printed.
	phrase(e *event, v verdict) jsontext.Value
	// turn says how a turn ended, and how a reply can start the next.
	turn(e *event, s Streams) turn
}

func (h Host) dialect() dialect {
	switch h {
	case Claude:
		return claude{}
	case Codex:
		return codex{}
	case Gemini:
		return gemini{}
	case Cursor:
		return cursor{}
	case Copilot:
		return copilot{}
	case OpenCode:
		return opencode{}
	default:
		return nil
	}
}

// Known reports whether the hook speaks this host's format.
func (h Host) Known() bool { return h.dialect() != nil }

// DefaultLifetime ends 10 s before the host's default timeout, at which the host would go on without a verdict.
func (h Host) DefaultLifetime() time.Duration { return h.dialect().timeout() - 10*time.Second }

// decision is what becomes of a tool call. The values are the words that most hosts use.
type decision string

const (
	abstain   decision = ""
	allow     decision = "allow"
	deny      decision = "deny"
	askAtDesk decision = "ask"
)

// verdict is the hook's answer, before it is put in a host's format.
type verdict struct {
	decision decision
	reason   string
	// input replaces the tool's input. Claude Code needs it to skip the dialogs of plans and questions.
	input jsontext.Value
}

// decisionReply is a verdict to Gemini CLI and OpenCode, and the next instruction to several hosts.
type decisionReply struct {
	Decision decision `json:"decision"`
	Reason   string   `json:"reason,omitzero"`
}

func encode[Reply any](reply Reply) jsontext.Value {
	encoded, _ := json.Marshal(reply, jsontext.AllowInvalidUTF8(true)) // Replies hold only text and checked JSON.
	return encoded
}

func printLine(out io.Writer, reply jsontext.Value) error {
	if reply == nil {
		return nil
	}
	_, err := out.Write(append(reply, '\n'))
	return err
}
