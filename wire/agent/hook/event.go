package hook

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// eventKind is the moment at which a host runs the hook.
type eventKind int

const (
	unknownEvent eventKind = iota
	// beforeTool comes before any call. Without a verdict the tool may run unasked.
	beforeTool
	// atPrompt comes when the host wants the person's permission. Without a verdict it prompts at the desk.
	atPrompt
	promptSubmitted
	turnEnded
	// turnFailed and turnInterrupted end a turn that no reply can continue.
	turnFailed
	turnInterrupted
	sessionEnded
	// foreignEvent comes from another program that loads this host's settings.
	foreignEvent
)

// event is what a host sent, in a form that is the same for all hosts.
type event struct {
	host    Host
	kind    eventKind
	name    string
	session string
	// folder is where the agent works.
	folder     string
	transcript string

	tool  string
	input jsontext.Value
	// oversized means that input is too large for a question. Its syntax is then not checked.
	oversized bool
	// mayChange marks a tool that the host prompts for by default, where it has no event for its prompts.
	mayChange bool
	// identity, when set, names the call in place of its input, which differs between the host's events.
	identity []string

	// promptOpen means that the host shows its own prompt while the hook waits.
	promptOpen bool
	// promptsOnRequest means that the host understands askAtDesk.
	promptsOnRequest bool
	// unattended reports whether a program runs the agent, so that there is no desk. Finding out may be slow.
	unattended func() bool
	// automatic means that the host goes on without the person: it wrote the prompt itself, or will not prompt at all.
	automatic bool
	// comesAgain means that the host turns the call into one of another tool, and runs the hook for that too.
	comesAgain bool
	// watchDesk, when set, starts to watch the desk.
	watchDesk func() deskCheck
	// signalsDesk means that the host signals the hook when the person acts at the desk.
	signalsDesk bool
	// waitNotice, when set, is printed to tell the desk that the hook waits.
	waitNotice jsontext.Value
	// process is the agent's process id, where the host gives it.
	process int

	// source is the input, on which a host may say more after the event.
	source  io.Reader
	members fields
	// problem is the first fault found in a member.
	problem error
}

// deskCheck reports whether the person has acted at the desk since the watch began.
type deskCheck func() bool

// readCommon takes the members that Claude Code named and most hosts copied.
func (e *event) readCommon() {
	e.name, e.session, e.folder = e.text("hook_event_name"), e.text("session_id"), e.text("cwd")
	e.transcript, e.tool, e.input = e.text("transcript_path"), e.text("tool_name"), e.member("tool_input")
}

// member is nil if there is none, and fails the event if there are two. Members that nobody asks for are not checked.
func (e *event) member(name string) (value jsontext.Value) {
	for _, member := range e.members {
		if member.Name != name {
			continue
		}
		if value != nil {
			e.fail(errMalformed)
		}
		value = member.Value
	}
	return value
}

func (e *event) has(name string) bool { return e.member(name) != nil }

// text does without decodeMember, whose reflection every guard would pay for.
func (e *event) text(name string) string {
	value := e.boundedMember(name)
	text, ok := jsonrpc.Text(value)
	if !ok && value != nil && value.Kind() != 'n' {
		e.fail(errMalformed)
	}
	return text
}

// longText is for a prompt or a message, which may have any length.
func (e *event) longText(name string) string {
	text, _ := jsonrpc.Text(e.member(name))
	return text
}

func decodeMember[Value any](e *event, name string) (decoded Value) {
	if value := e.boundedMember(name); value != nil && json.Unmarshal(value, &decoded) != nil {
		e.fail(errMalformed)
	}
	return decoded
}

// boundedMember is member, but fails the event for a value that no question could show.
func (e *event) boundedMember(name string) jsontext.Value {
	value := e.member(name)
	if !mayFit(value) {
		e.fail(fmt.Errorf("its %s is larger than the 1 MiB that a question can show", name))
		return nil
	}
	return value
}

func (e *event) fail(problem error) {
	if e.problem == nil {
		e.problem = problem
	}
}

// label names the session on a card. It takes the end of the id, since some ids begin with the time and so look alike.
func (e *event) label() string {
	parts := []string{string(e.host)}
	if e.folder != "" {
		parts = append(parts, cut(filepath.Base(e.folder), 100))
	}
	if session := []rune(e.session); len(session) > 0 {
		parts = append(parts, string(session[max(0, len(session)-8):]))
	}
	return strings.Join(parts, " · ")
}
