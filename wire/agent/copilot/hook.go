package copilot

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/agent/claude"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// maxReplies is how many times in a row Copilot CLI lets a hook start a turn. It drops the next in silence.
const maxReplies = 8

func (Agent) Timeout() time.Duration { return 30 * time.Second }

func (Agent) Identify(e *agent.Event) {
	if e.Has("hook_event_name") {
		// An entry under Claude Code's name for the event gets Claude Code's members.
		e.ReadCommon()
		e.Kind = claude.EventKind(e.Name)
		e.Session = cmp.Or(e.Session, e.Text("sessionId")) // Its own notifications have a name too.
		// VS Code loads these entries too, and would take no notice of a verdict in this form.
		if os.Getenv("COPILOT_CLI") == "" &&
			(e.Has("tool_use_id") || e.Kind == agent.TurnEnded && !e.Has("stop_reason")) {
			e.Kind = agent.ForeignEvent
		}
	} else {
		identifyUnnamed(e)
	}
	if e.Transcript == "" {
		userHome, _ := os.UserHomeDir() // Without one there is no log to read.
		e.Transcript = filepath.Join(configFolder(userHome), "session-state", filepath.Base(e.Session), "events.jsonl")
	}
	e.PromptsOnRequest, e.Unattended = true, sync.OnceValue(e.RunsOnePrompt)
	e.Automatic = e.Kind == agent.AtPrompt && allowsAll(e)
	e.WaitNotice = progress("Waiting for your answer in the chat. To answer here instead, send the bot /here (on " +
		"Slack, without the slash).")
	// After Ctrl+C, Copilot CLI goes on waiting for the hook.
	e.WatchDesk = agent.WatchLog(e.Transcript, `{"type":"abort"`)
	e.Process = agent.ProcessIn("COPILOT_LOADER_PID")
	e.LastWords = func() string {
		words, _ := lastWords(e)
		return words
	}
	switch e.Kind {
	case agent.BeforeTool:
		e.TakesMessage, e.StopsAtPrompt = true, func() bool { return promptFollows(e) }
	case agent.WaitsAtDesk:
		claude.ReadNotification(e)
	case agent.TurnEnded:
		e.TakesMessage = true
	}
}

// identifyUnnamed tells Copilot CLI's own events apart by their members, since most have no name.
func identifyUnnamed(e *agent.Event) {
	e.Name, e.Session, e.Folder = e.Text("hookName"), e.Text("sessionId"), e.Text("cwd")
	e.Transcript, e.Tool = e.Text("transcriptPath"), e.Text("toolName")
	switch {
	case e.Name == "permissionRequest" || e.Has("toolInput"):
		e.Kind, e.Input = agent.AtPrompt, e.Member("toolInput")
	case e.Has("errorContext"):
		// It may yet retry, and only its log says if it gives up.
		e.Kind, e.AwaitEnd = agent.Ignored, func(ctx context.Context) { awaitFailure(ctx, e) }
	case e.Has("toolResult") || e.Has("error") || e.Has("agentName"):
		// These come after a tool or for a subagent, and stay unknown.
	case e.Tool != "":
		e.Kind, e.Input = agent.BeforeTool, e.Member("toolArgs")
	case e.Has("prompt"):
		e.Kind = agent.PromptSubmitted
	case e.Has("stopReason"):
		e.Kind = agent.TurnEnded
	case e.Has("reason"):
		e.Kind = agent.SessionEnded
	}
	e.UnwrapInput()
}

// promptFollows reports whether our hook will get a permission event for this call. Tools that only read have none.
func promptFollows(e *agent.Event) bool {
	hooks, _ := os.ReadFile(filepath.Join(os.Getenv("COPILOT_HOOK_DIR"), hookFile)) // Without it, nothing follows.
	prompts := slices.Contains([]string{"bash", "powershell", "edit", "create", "apply_patch", "web_fetch"}, e.Tool)
	return prompts && bytes.Contains(hooks, []byte(`"permissionRequest"`))
}

// progress is a line that Copilot CLI shows while the hook runs.
func progress(message string) jsontext.Value {
	return fmt.Appendf(nil, `{"type":"progress","message":%s,"temporary":true}`, jsonrpc.Quote(message))
}

func (Agent) Act(e *agent.Event) agent.Act {
	found := readTool(e, agent.FieldsOf(e.Input))
	// The prompt's event has only a path and a diff for any file tool, so only the path can match it to the guard's.
	switch change := found.(type) {
	case agent.Edit:
		e.Identity = []string{"edit", change.Path}
	case agent.Patch:
		e.Identity = append([]string{"edit"}, change.Paths()...)
	}
	return found
}

func readTool(e *agent.Event, input agent.Fields) agent.Act {
	files := agent.EditTools{Path: "path", OldText: "old_str", NewText: "new_str", Content: "file_text"}
	switch e.Tool {
	case "bash", "powershell", "Bash":
		powerShell := e.Tool == "powershell" || e.Tool == "Bash" && agent.SystemShellIsPowerShell
		inert := []string{"shellId", "mode", "detach", "initial_wait"}
		return agent.ShellTool{PowerShell: powerShell, Inert: inert}.Act(input)
	case "edit", "Edit":
		if diff, ok := input.TakeText("diff"); ok {
			// The header only repeats the path, and its marks would count as changed lines.
			if at := strings.Index(diff, "\n@@"); at >= 0 {
				diff = diff[at+1:]
			}
			return claude.FileTools().Read(input, agent.Edit{Verb: "Edit", Diff: func() string { return diff }})
		}
		return files.Replace(input)
	case "create", "Write":
		return files.Write(input, agent.WriteVerb)
	case "str_replace_editor":
		switch command, _ := input.TakeText("command"); command {
		case "view":
			return agent.ReadFile(input, "path")
		case "create":
			return files.Write(input, agent.WriteVerb)
		case "insert":
			files.Content, files.Inert = "new_str", []string{"insert_line"}
			return files.Write(input, "Insert into")
		default:
			return files.Replace(input)
		}
	case "apply_patch":
		if e.Input.Kind() == '"' {
			input = agent.Fields{jsonrpc.Field{Name: "input", Value: e.Input}}
		}
		return agent.PatchAct(input, "input")
	case "view", "Read":
		return agent.ReadFile(input, "path")
	case "grep", "rg", "Grep":
		return agent.ReadSearch(input, "paths", "glob")
	case "glob", "Glob":
		return agent.ReadSearch(input, "paths", "pattern")
	case "web_fetch", "WebFetch":
		return agent.ReadFetch(input, "max_length", "start_index", "raw")
	}
	if strings.Contains(e.Tool, "/") {
		return agent.ReadJoinedName(e, "", "/")
	}
	return agent.ReadJoinedName(e, "", "-")
}

func (Agent) Reply(e *agent.Event, v agent.Verdict) jsontext.Value {
	switch {
	case v.Decision == agent.Abstain && v.Message == "":
		return nil
	case e.Kind == agent.AtPrompt:
		return agent.Encode(struct {
			Behavior  agent.Decision `json:"behavior"`
			Message   string         `json:"message,omitzero"`
			Interrupt bool           `json:"interrupt,omitzero"`
		}{v.Decision, v.Reason, v.Stop})
	default:
		if v.Message != "" {
			v.Message = agent.MessagePreface + v.Message
		}
		return agent.Encode(struct {
			Decision agent.Decision `json:"permissionDecision,omitzero"`
			Reason   string         `json:"permissionDecisionReason,omitzero"`
			Context  string         `json:"additionalContext,omitzero"`
		}{v.Decision, v.Reason, v.Message})
	}
}

func (Agent) Turn(e *agent.Event, s agent.Streams) agent.Turn {
	e.WaitNotice = progress("Waiting for your reply in the chat. Press Ctrl+C to take over here.")
	message, replies := lastWords(e)
	ended := agent.HeldTurn(message, s, "block")
	if replies >= maxReplies {
		ended.Deliver = func(context.Context, string) error {
			return fmt.Errorf("copilot takes only %d replies in a row; type the next one at the desk", maxReplies)
		}
	}
	return ended
}
