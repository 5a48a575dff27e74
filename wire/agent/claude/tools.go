package claude

import (
	"path/filepath"
	"strings"

	"proceed-mcp/state/policy/shell"
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/git"
)

func (Agent) Act(e *agent.Event) agent.Act {
	switch input := agent.FieldsOf(e.Input); e.Tool {
	case "AskUserQuestion":
		return agent.Choices{Opaque: e.Opaque()}
	case "ExitPlanMode":
		text, _ := input.TakeText("plan")
		return agent.Plan{Text: text, Options: input.Options("planFilePath")}
	case "ExitWorktree":
		return readExitWorktree(e, input)
	default:
		return ReadTool(e, input)
	}
}

// FileTools names the members of its tools for files.
func FileTools() agent.EditTools {
	return agent.EditTools{Path: "file_path", OldText: "old_string", NewText: "new_string", Content: "content",
		EveryMatch: "replace_all"}
}

// ReadTool reads the tools whose names other hosts use too.
func ReadTool(e *agent.Event, input agent.Fields) agent.Act {
	switch e.Tool {
	case "Bash", "Monitor", "PowerShell":
		if input.Has("ws") && !input.Has("command") {
			return readWebSocket(input)
		}
		inert := []string{"run_in_background", "timeout_ms", "persistent"}
		return agent.ShellTool{PowerShell: e.Tool == "PowerShell", Inert: inert}.Act(input)
	case "Edit", "MultiEdit":
		return FileTools().Replace(input)
	case "Write":
		return FileTools().Write(input, agent.WriteVerb)
	case "NotebookEdit":
		inert := []string{"cell_id", "cell_type", "edit_mode"}
		return agent.EditTools{Path: "notebook_path", Content: "new_source", Inert: inert}.Write(input,
			"Edit a cell of")
	case "Read":
		return agent.ReadFile(input, "file_path")
	case "Grep":
		return agent.ReadSearch(input, "path", "glob")
	case "Glob":
		return agent.ReadSearch(input, "path", "pattern")
	case "WebFetch":
		return agent.ReadFetch(input, "prompt", "offset")
	}
	if strings.HasPrefix(e.Tool, "mcp__") {
		return agent.ReadJoinedName(e, "mcp__", "__")
	}
	// SendUserFile and Artifact are among these.
	return agent.ReadSending(e, "file_path", "file_paths", "files", "local_path")
}

// readExitWorktree words the removal of a worktree with its changes as the git commands that it amounts to.
// Without discard_changes, the tool refuses to lose anything.
func readExitWorktree(e *agent.Event, input agent.Fields) agent.Act {
	action, _ := input.TakeText("action")
	if !input.TakeSwitch("discard_changes") || action != "remove" {
		return nil
	}
	root, branch := e.Folder, ""
	if worktree := git.Find(e.Folder); worktree != nil {
		root, branch = worktree.Root, worktree.Branch()
	}
	line := "git worktree remove --force " + shell.Quote(filepath.ToSlash(root), false)
	if branch != "" {
		line += " && git branch -D " + shell.Quote(branch, false)
	}
	return agent.Command{Line: line, Purpose: e.Tool, Options: input.Options()}
}

// readWebSocket reads a Monitor that listens to an address, and runs no command.
func readWebSocket(input agent.Fields) agent.Act {
	socket := agent.FieldsOf(input.Take("ws"))
	return agent.ReadFetch(append(socket, input...), "protocols", "description", "timeout_ms", "persistent")
}
