package opencode

import (
	"slices"

	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/mcp/jsonrpc"
)

func (Agent) Identify(e *agent.Event) {
	e.ReadPlugin(map[string]agent.EventKind{
		"tool.execute.before": agent.BeforeTool,
		"permission.asked":    agent.AtPrompt,
		"chat.message":        agent.PromptSubmitted,
		"session.idle":        agent.TurnEnded,
		"session.error":       agent.TurnFailed,
		"session.stopped":     agent.TurnStopped,
		"question.asked":      agent.WaitsAtDesk,
		"session.interrupted": agent.TurnInterrupted,
		"session.closed":      agent.SessionEnded,
	})
}

func (Agent) Act(e *agent.Event) agent.Act {
	input := agent.FieldsOf(e.Input)
	files := agent.EditTools{Path: "filePath", OldText: "oldString", NewText: "newString", Content: "content",
		EveryMatch: "replaceAll"}
	// A prompt for something beside the tool, such as leaving the project, is one more option of the call.
	if beside := e.Member("also_asks"); beside != nil {
		input = append(slices.Clip(input), jsonrpc.Field{Name: "also_asks", Value: beside})
	}
	switch e.Tool {
	case "bash":
		return agent.ShellTool{PowerShell: agent.SystemShellIsPowerShell, Folder: "workdir"}.Act(input)
	case "edit", "multiedit":
		return files.Replace(input)
	case "write":
		return files.Write(input, agent.WriteVerb)
	case "apply_patch", "patch":
		return agent.PatchAct(input, "patchText")
	case "read":
		return agent.ReadFile(input, "filePath")
	case "grep", "list":
		return agent.ReadSearch(input, "path", "include")
	case "glob":
		return agent.ReadSearch(input, "path", "pattern")
	case "webfetch":
		return agent.ReadFetch(input, "format", "timeout")
	}
	if server := e.Text("mcp_server"); server != "" && len(e.Tool) > len(server) {
		return e.ServedBy(server, e.Tool[len(server)+1:])
	}
	return nil
}
