package agent

import (
	"context"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// EventKind is the moment at which a host runs the hook.
type EventKind int

const (
	UnknownEvent EventKind = iota
	// BeforeTool comes before any call. Without a verdict the tool may run unasked.
	BeforeTool
	// AtPrompt comes when the host wants the person's permission. Without a verdict it prompts at the desk.
	AtPrompt
	// CallDenied comes when the host's own classifier has refused a call. Allow tells the model that it may retry.
	CallDenied
	// AfterTool is for a host that takes a message for the model only then.
	AfterTool
	// WaitsAtDesk comes when the host shows a prompt that no hook can answer.
	WaitsAtDesk
	PromptSubmitted
	TurnEnded
	TurnFailed
	// TurnInterrupted is the person's doing at the desk, and TurnStopped comes of a Verdict's Stop.
	TurnInterrupted
	TurnStopped
	// Ignored is an event that says nothing by itself.
	Ignored
	SessionEnded
	// ForeignEvent comes from another program that loads this host's settings.
	ForeignEvent
)

// Event is what a host sent, in a form that is the same for all hosts.
type Event struct {
	Kind    EventKind
	Name    string
	Session string
	// Folder is where the agent works.
	Folder     string
	Transcript string

	Tool  string
	Input jsontext.Value
	// Oversized means that Input is too large for a question. Its syntax is then not checked.
	Oversized bool
	// MayChange marks a tool that the host prompts for by default, where it has no event for its prompts.
	MayChange bool
	// Identity, when set, names the call in place of its input, which differs between the host's events.
	Identity []string

	// PromptOpen means that the host shows its own prompt while the hook waits.
	PromptOpen bool
	// PromptsOnRequest means that the host understands AskAtDesk.
	PromptsOnRequest bool
	// Unattended reports whether a program runs the agent, so that there is no desk. Finding out may be slow.
	Unattended func() bool
	// Automatic means that the host goes on without the person: it wrote the prompt itself, or will not prompt at all.
	Automatic bool
	// ComesAgain means that the host turns the call into one of another tool, and runs the hook for that too.
	ComesAgain bool
	// WatchDesk, when set, starts to watch the desk.
	WatchDesk func() DeskCheck
	// SignalsDesk means that the host signals the hook when the person acts at the desk.
	SignalsDesk bool
	// WaitNotice, when set, is printed to tell the desk that the hook waits.
	WaitNotice jsontext.Value
	// Process finds the agent's process id, or 0. That may be slow.
	Process func() int

	// Cause says why a call was denied or a turn failed, or what the desk asks or is about to ask.
	Cause string
	// LastWords finds what the agent last said in this turn, or nothing. That may be slow.
	LastWords func() string
	// Reviewed means that the host's own classifier or reviewer judges a call about which the hook says nothing.
	Reviewed bool
	// ReviewFollows means that this prompt is that reviewer's to answer, unless a rule wants the person.
	ReviewFollows bool
	// PromptsBeside means that after AskAtDesk the host runs the hook again, with its prompt open.
	PromptsBeside bool
	// MayRefuse, when set, reports whether the host's own settings may well deny the call.
	// It applies those before it prompts.
	MayRefuse func() bool
	// TakesMessage means that the model can be given a text now: by the Verdict, or at a turn's end by the Turn.
	TakesMessage bool
	// HearsOnlyAtEnd means that no event of this host takes a message before the turn's end.
	HearsOnlyAtEnd bool
	// StopsAtPrompt, when set, reports whether the host can end the turn only at the prompt that follows this event.
	StopsAtPrompt func() bool
	// AwaitEnd, when set, waits for an end of the turn that no event announces, such as an error.
	// It changes Kind and Cause to match, or Kind to Ignored if the turn ends in the usual way.
	AwaitEnd func(ctx context.Context)
	// AwaitsReply is set by the hook. It means that the entry is the one for --follow, which may run in the background.
	AwaitsReply bool

	// source is the input, on which a host may say more after the event.
	source  io.Reader
	members Fields
	// problem is the first fault found in a member.
	problem error
}

// DeskCheck reports whether the person has acted at the desk since the watch began.
type DeskCheck func() bool

// ReadCommon takes the members that Claude Code named and most hosts copied.
func (e *Event) ReadCommon() {
	e.Name, e.Session, e.Folder = e.Text("hook_event_name"), e.Text("session_id"), e.Text("cwd")
	e.Transcript, e.Tool, e.Input = e.Text("transcript_path"), e.Text("tool_name"), e.Member("tool_input")
}

// Member is nil if there is none, and fails the event if there are two. Members that nobody asks for are not checked.
func (e *Event) Member(name string) (value jsontext.Value) {
	for _, member := range e.members {
		if member.Name != name {
			continue
		}
		if value != nil {
			e.Fail(errMalformed)
		}
		value = member.Value
	}
	return value
}

func (e *Event) Has(name string) bool { return e.Member(name) != nil }

// Text does without DecodeMember, whose reflection every guard would pay for.
func (e *Event) Text(name string) string {
	value := e.boundedMember(name)
	text, ok := jsonrpc.Text(value)
	if !ok && value != nil && value.Kind() != 'n' {
		e.Fail(errMalformed)
	}
	return text
}

// LongText is for a prompt or a message, which may have any length.
func (e *Event) LongText(name string) string {
	text, _ := jsonrpc.Text(e.Member(name))
	return text
}

// DecodeMember fails the event for a member of another type.
func DecodeMember[Value any](e *Event, name string) (decoded Value) {
	if value := e.boundedMember(name); value != nil && json.Unmarshal(value, &decoded) != nil {
		e.Fail(errMalformed)
	}
	return decoded
}

// boundedMember is Member, but fails the event for a value that no question could show.
func (e *Event) boundedMember(name string) jsontext.Value {
	value := e.Member(name)
	if !mayFit(value) {
		e.Fail(fmt.Errorf("its %s is larger than the 1 MiB that a question can show", name))
		return nil
	}
	return value
}

// Fail keeps the first problem. A tool call with one is denied.
func (e *Event) Fail(problem error) {
	if e.problem == nil {
		e.problem = problem
	}
}
