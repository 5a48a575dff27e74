package codex

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/home"
	"proceed-mcp/state/policy/shell"
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/agent/claude"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// holdsDesk says that the hook itself must give Codex the reply. On Windows the codex command
// is a batch file, and its arguments would go through a shell.
const holdsDesk = runtime.GOOS == "windows"

func (Agent) Timeout() time.Duration { return 10 * time.Minute }

func (Agent) Identify(e *agent.Event) {
	e.ReadCommon()
	e.Kind = claude.EventKind(e.Name)
	if e.Name == "Interrupt" {
		e.Kind = agent.TurnInterrupted
	}
	// On a tool call, cwd is a folder that the model chose. It must not decide what the project is.
	if started := sessionFolder(e.Transcript); started != "" {
		e.Folder = started
	}
	e.Process = func() int { return agent.Ancestor(name) }
	e.LastWords = func() string { return lastWords(e.Transcript) }
	switch e.Kind {
	case agent.BeforeTool:
		e.TakesMessage = e.Text("agent_id") == ""
		if e.Tool == "request_user_input" {
			e.Cause = "It asks you a question."
		}
	case agent.AtPrompt:
		e.Reviewed = reviewsItself(e.Transcript)
		e.ReviewFollows = e.Reviewed
	case agent.PromptSubmitted:
		e.AwaitEnd = func(ctx context.Context) { awaitFailure(ctx, e) }
	case agent.TurnEnded:
		e.TakesMessage = true
	}
}

func (Agent) Act(e *agent.Event) agent.Act {
	switch input := agent.FieldsOf(e.Input); e.Tool {
	case "Bash":
		return readCommand(e, input)
	case "apply_patch":
		p, ok := agent.ReadPatch(input, "command")
		if !ok {
			return nil
		}
		// At a prompt, cwd is the session's folder even if the model picked another.
		p.Folder, p.UnknownFolder = e.Text("cwd"), e.Kind == agent.AtPrompt
		return p
	default:
		return claude.ReadTool(e, input)
	}
}

// readCommand keeps apart the prompts for a network host, which differ from the command's own only in their
// description. The model can write such a description too, so the call stays a command and never counts as a fetch.
func readCommand(e *agent.Event, input agent.Fields) agent.Act {
	c, ok := agent.ShellTool{PowerShell: agent.SystemShellIsPowerShell}.Read(input)
	if !ok {
		return nil
	}
	// Codex does not say why it prompts. A command that is approved there may always leave the sandbox.
	// Its write_stdin tool runs no hook.
	c.Folder, c.LeavesSandbox, c.TakesTyping = e.Text("cwd"), e.Kind == agent.AtPrompt, true
	// Codex takes such a line for its patch tool. Any other runs apply_patch as a program, with no second event.
	e.ComesAgain = e.Kind == agent.BeforeTool && !c.PowerShell && shell.OnlyFeeds(c.Line, "apply_patch")
	description, _ := input.TakeText("description")
	if strings.HasPrefix(strings.TrimSpace(description), "network-access") {
		c.Others = append(c.Others, jsonrpc.Field{Name: "description", Value: c.Inert.Take("description")})
		c.Purpose, e.Identity = description, []string{description, c.Folder, c.Line}
	}
	return c
}

func (Agent) Reply(e *agent.Event, v agent.Verdict) jsontext.Value {
	if e.Kind != agent.AtPrompt && v.Decision == agent.Allow {
		v.Decision = agent.Abstain // On this event Codex takes "allow" only together with a rewritten input.
	}
	v.Stop = false // It would take the whole verdict for an error, and run the tool.
	return claude.Agent{}.Reply(e, v)
}

// Turn leaves the desk free: the hook runs in the background, and queues the reply as the person would.
func (Agent) Turn(e *agent.Event, s agent.Streams) agent.Turn {
	message := e.LongText("last_assistant_message")
	if holdsDesk || !e.AwaitsReply {
		return agent.HeldTurn(message, s, "block")
	}
	return agent.Turn{Message: message, Deliver: func(ctx context.Context, text string) error {
		queue := exec.CommandContext(ctx, "codex", "queue", "--thread="+e.Session, "--message="+text)
		queue.Env, queue.WaitDelay = home.ChildEnviron(), time.Second
		if err := queue.Run(); err != nil {
			return fmt.Errorf("codex queue failed: %w", err)
		}
		return nil
	}}
}
