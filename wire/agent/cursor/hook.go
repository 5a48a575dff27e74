package cursor

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/agent/claude"
	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/names"
)

const (
	beforeShell = "beforeShellExecution"
	beforeMCP   = "beforeMCPExecution"
)

// Timeout is the shortest of any agent, since Cursor does not publish its own.
func (Agent) Timeout() time.Duration { return 30 * time.Second }

func (Agent) Identify(e *agent.Event) {
	e.ReadCommon()
	e.Kind = map[string]agent.EventKind{
		"preToolUse":         agent.BeforeTool,
		beforeShell:          agent.BeforeTool,
		beforeMCP:            agent.BeforeTool,
		"beforeSubmitPrompt": agent.PromptSubmitted,
		"stop":               agent.TurnEnded,
		"sessionEnd":         agent.SessionEnded,
	}[e.Name]
	e.Session = cmp.Or(e.Text("conversation_id"), e.Session)
	e.HearsOnlyAtEnd = true
	roots := agent.DecodeMember[[]string](e, "workspace_roots")
	for i, root := range roots {
		roots[i] = nativePath(root, runtime.GOOS)
	}
	e.Folder = workspaceRoot(nativePath(e.Folder, runtime.GOOS), roots)
	switch status := e.Text("status"); {
	case e.Name == beforeShell:
		line := e.Member("command")
		if line.Kind() != '"' {
			e.Fail(errors.New("it lacks the command"))
		}
		e.Tool, e.Input = "Shell", jsonrpc.Object(jsonrpc.Field{Name: "command", Value: line},
			jsonrpc.Field{Name: "sandbox", Value: e.Member("sandbox")})
	case e.Name == beforeMCP:
		e.UnwrapInput()
	case e.Kind == agent.TurnEnded && status == "aborted":
		e.Kind = agent.TurnInterrupted
	case e.Kind == agent.TurnEnded && status == "error":
		e.Kind = agent.TurnFailed
	case e.Kind == agent.TurnEnded:
		e.TakesMessage = true
	}
}

// nativePath turns the path of a URL, such as /c:/Users/x, into the one that Windows knows.
func nativePath(path, system string) string {
	if system == "windows" && len(path) > 2 && path[0] == '/' && path[2] == ':' {
		return path[1:]
	}
	return path
}

// workspaceRoot picks the workspace's root that holds the call's folder, or else the first.
func workspaceRoot(folder string, roots []string) string {
	for _, root := range roots {
		if inside, err := filepath.Rel(root, folder); err == nil && filepath.IsLocal(inside) {
			return root
		}
	}
	if len(roots) > 0 && (folder == "" || filepath.IsAbs(roots[0])) {
		return roots[0]
	}
	return folder
}

func (Agent) Act(e *agent.Event) agent.Act {
	if e.Name == beforeMCP {
		return e.ServedBy(serverName(e), e.Tool)
	}
	// Its reference does not list the members of its tools for files, so two spellings are read.
	input, files := agent.FieldsOf(e.Input), claude.FileTools()
	if input.Has("path") {
		files.Path = "path"
	}
	if input.Has("contents") {
		files.Content = "contents"
	}
	switch e.Tool {
	case "Shell":
		c, ok := agent.ShellTool{PowerShell: agent.SystemShellIsPowerShell, Folder: "working_directory"}.Read(input)
		if !ok {
			return nil
		}
		c.Folder = nativePath(cmp.Or(c.Folder, e.Text("cwd")), runtime.GOOS)
		return c
	case "StrReplace":
		return files.Replace(input)
	case "Write":
		return files.Write(input, agent.WriteVerb)
	case "Delete":
		return files.Read(input, agent.Edit{Verb: agent.DeleteVerb, Diff: func() string { return "" }})
	case "Read":
		return agent.ReadFile(input, files.Path)
	default:
		return claude.ReadTool(e, input)
	}
}

// serverName falls back on the server's address or command line, which is all that older versions give.
func serverName(e *agent.Event) string {
	server := cmp.Or(e.Text("mcp_server_name"), e.Text("url"), e.Text("command"), "(unnamed)")
	// "proceed-mcp gate" serves someone else's tools.
	program, _, serves := strings.Cut(server+" ", " mcp ")
	if serves && !e.Has("url") && !strings.Contains(program, " gate ") &&
		strings.TrimSuffix(filepath.Base(program), ".exe") == "proceed-mcp" {
		return names.Server
	}
	return server
}

func (Agent) Reply(_ *agent.Event, v agent.Verdict) jsontext.Value {
	if v.Decision == agent.Abstain {
		return nil
	}
	return agent.Encode(struct {
		Permission   agent.Decision `json:"permission"`
		UserMessage  string         `json:"user_message,omitzero"`
		AgentMessage string         `json:"agent_message,omitzero"`
	}{v.Decision, v.Reason, v.Reason})
}

// Turn has no message, since Cursor gives that to another hook.
func (Agent) Turn(_ *agent.Event, s agent.Streams) agent.Turn {
	return agent.Turn{HoldsDesk: true, Deliver: func(_ context.Context, text string) error {
		return agent.PrintLine(s.Out, agent.Encode(struct {
			Message string `json:"followup_message"`
		}{text}))
	}}
}
