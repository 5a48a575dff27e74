package hook

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/home"
	"proceed-mcp/wire/agent/shell"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// CodexHoldsDesk says that the hook itself must give Codex the reply. On Windows the codex command
// is a batch file, and its arguments would go through a shell.
const CodexHoldsDesk = runtime.GOOS == "windows"

// codex is OpenAI's Codex CLI.
type codex struct{}

func (codex) timeout() time.Duration { return 10 * time.Minute }

func (codex) identify(e *event) {
	e.readCommon()
	if e.kind = claudeEventKind(e.name); e.name == "Interrupt" {
		e.kind = turnInterrupted
	}
	// On a tool call, cwd is a folder that the model chose. It must not decide what the project is.
	if started := codexSessionFolder(e.transcript); started != "" {
		e.folder = started
	}
}

// codexSessionFolder reads the start of the transcript's first record.
func codexSessionFolder(transcript string) string {
	if (&tail{path: transcript}).size() == 0 {
		return ""
	}
	file, err := os.Open(transcript)
	if err != nil {
		return ""
	}
	defer file.Close()
	for tokens := jsontext.NewDecoder(io.LimitReader(file, 8<<10)); ; {
		if _, err := tokens.ReadToken(); err != nil || tokens.StackDepth() == 0 {
			return ""
		}
		if tokens.StackPointer() == "/payload/cwd" {
			value, _ := tokens.ReadValue()
			folder, _ := jsonrpc.Text(value)
			return folder
		}
	}
}

func (codex) act(e *event) act {
	switch input := fieldsOf(e.input); e.tool {
	case "Bash":
		return codexCommand(e, input)
	case "apply_patch":
		p, ok := readPatch(input, "command")
		if !ok {
			return nil
		}
		// At a prompt, cwd is the session's folder even if the model picked another.
		p.folder, p.unknownFolder = e.text("cwd"), e.kind == atPrompt
		return p
	default:
		return claudeTool(e, input)
	}
}

// codexCommand keeps apart the prompts for a network host, which differ from the command's own only in their description.
// The model can write such a description too, so the call stays a command and never counts as a fetch.
func codexCommand(e *event, input fields) act {
	c, ok := shellTool{powerShell: systemShellIsPowerShell}.read(input)
	if !ok {
		return nil
	}
	c.folder = e.text("cwd")
	// Codex takes such a line for its patch tool. Any other runs apply_patch as a program, with no second event.
	e.comesAgain = e.kind == beforeTool && !c.powerShell && shell.OnlyFeeds(c.line, "apply_patch")
	if description, _ := input.takeText("description"); strings.HasPrefix(strings.TrimSpace(description), "network-access") {
		c.others = append(c.others, jsonrpc.Field{Name: "description", Value: c.inert.take("description")})
		c.purpose, e.identity = description, []string{description, c.folder, c.line}
	}
	return c
}

func (codex) phrase(e *event, v verdict) jsontext.Value {
	if e.kind != atPrompt && v.decision == allow {
		return nil // On this event Codex takes "allow" only together with a rewritten input.
	}
	return claude{}.phrase(e, v)
}

// turn leaves the desk free: the hook runs in the background, and queues the reply as the person would.
func (codex) turn(e *event, s Streams) turn {
	message := e.longText("last_assistant_message")
	if CodexHoldsDesk {
		return heldTurn(message, s, "block")
	}
	return turn{message: message, deliver: func(ctx context.Context, text string) error {
		queue := exec.CommandContext(ctx, "codex", "queue", "--thread="+e.session, "--message="+text)
		queue.Env, queue.WaitDelay = home.ChildEnviron(), time.Second
		if err := queue.Run(); err != nil {
			return fmt.Errorf("codex queue failed: %w", err)
		}
		return nil
	}}
}
