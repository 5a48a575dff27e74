package pi

import (
	"os"
	"strings"

	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// Identify reads the events of extension.js.
func (Agent) Identify(e *agent.Event) {
	e.ReadPlugin(map[string]agent.EventKind{
		"tool_call":        agent.BeforeTool,
		"prompt_shown":     agent.AtPrompt,
		"input":            agent.PromptSubmitted,
		"agent_end":        agent.TurnEnded,
		"agent_failed":     agent.TurnFailed,
		"agent_stopped":    agent.TurnStopped,
		"agent_aborted":    agent.TurnInterrupted,
		"session_shutdown": agent.SessionEnded,
	})
	unattended := e.Member("has_ui").Kind() == 'f'
	e.Unattended = func() bool { return unattended }
	e.Automatic = unattended && e.Kind == agent.PromptSubmitted
	e.PromptsOnRequest, e.PromptsBeside = true, !unattended
	e.SignalsDesk = e.IsToolCall() // The extension ends the hook at Esc.
}

// Act reads Pi's seven tools.
func (Agent) Act(e *agent.Event) agent.Act {
	input := agent.FieldsOf(e.Input)
	if path, ok := input.TakeText("path"); ok {
		input = append(input, jsonrpc.Field{Name: "path", Value: jsonrpc.Quote(expandPath(path))})
	}
	files := agent.EditTools{Path: "path", OldText: "oldText", NewText: "newText", Content: "content"}
	switch e.Tool {
	case "bash":
		return agent.ShellTool{}.Act(input) // It is bash on Windows too.
	case "edit":
		return files.Replace(input)
	case "write":
		return files.Write(input, agent.WriteVerb)
	case "read":
		return agent.ReadFile(input, "path")
	case "grep", "ls":
		return agent.ReadSearch(input, "path", "glob")
	case "find":
		return agent.ReadSearch(input, "path", "pattern")
	default:
		return nil
	}
}

// expandPath names the file that Pi's tools would use: for "@~/.ssh/id_rsa" that is the key in the home folder.
func expandPath(path string) string {
	path = strings.Map(func(r rune) rune {
		if strings.ContainsRune("\u00A0\u202F\u205F\u3000", r) || r >= '\u2000' && r <= '\u200A' {
			return ' '
		}
		return r
	}, strings.TrimPrefix(path, "@"))
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}
