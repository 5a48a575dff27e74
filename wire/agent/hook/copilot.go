package hook

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// copilot is GitHub Copilot CLI. It shows no dialog while a hook waits.
type copilot struct{}

// copilotMaxReplies is how many times in a row Copilot CLI lets a hook start a turn. It drops the next in silence.
const copilotMaxReplies = 8

func (copilot) timeout() time.Duration { return 30 * time.Second }

func (copilot) identify(e *event) {
	if e.has("hook_event_name") {
		// An entry under Claude Code's name for the event gets Claude Code's members.
		e.readCommon()
		e.kind = claudeEventKind(e.name)
		// VS Code loads these entries too, and would take no notice of a verdict in this form.
		if os.Getenv("COPILOT_CLI") == "" && (e.has("tool_use_id") || e.kind == turnEnded && !e.has("stop_reason")) {
			e.kind = foreignEvent
		}
	} else {
		identifyUnnamed(e)
	}
	if e.transcript == "" {
		userHome, _ := os.UserHomeDir() // Without one there is no log to read.
		e.transcript = filepath.Join(cmp.Or(os.Getenv("COPILOT_HOME"), filepath.Join(userHome, ".copilot")), "session-state", filepath.Base(e.session), "events.jsonl")
	}
	e.promptsOnRequest, e.unattended = true, sync.OnceValue(parentRunsOnePrompt)
	e.automatic = e.kind == atPrompt && copilotAllowsAll(e)
	e.waitNotice = copilotProgress("Waiting for your answer in the chat. To answer here instead, send the bot /here (on Slack, without the slash).")
	// After Ctrl+C, Copilot CLI goes on waiting for the hook.
	e.watchDesk = watchLog(e.transcript, `{"type":"abort"`)
}

// identifyUnnamed tells Copilot CLI's own events apart by their members, since most have no name.
func identifyUnnamed(e *event) {
	e.session, e.folder, e.transcript, e.tool = e.text("sessionId"), e.text("cwd"), e.text("transcriptPath"), e.text("toolName")
	switch e.name = e.text("hookName"); {
	case e.name == "permissionRequest" || e.has("toolInput"):
		e.kind, e.input = atPrompt, e.member("toolInput")
	case e.has("toolResult") || e.has("error") || e.has("agentName"):
		// These come after a tool, on an error or for a subagent, and stay unknown.
	case e.tool != "":
		e.kind, e.input = beforeTool, e.member("toolArgs")
	case e.has("prompt"):
		e.kind = promptSubmitted
	case e.has("stopReason"):
		e.kind = turnEnded
	case e.has("reason"):
		e.kind = sessionEnded
	}
	e.unwrapInput()
}

// copilotProgress is a line that Copilot CLI shows while the hook runs.
func copilotProgress(message string) jsontext.Value {
	return fmt.Appendf(nil, `{"type":"progress","message":%s,"temporary":true}`, jsonrpc.Quote(message))
}

func (copilot) act(e *event) act {
	found := copilotTool(e, fieldsOf(e.input))
	// The prompt's event has only a path and a diff for any file tool, so only the path can match it to the guard's.
	switch change := found.(type) {
	case edit:
		e.identity = []string{"edit", change.path}
	case patch:
		e.identity = append([]string{"edit"}, change.paths()...)
	}
	return found
}

func copilotTool(e *event, input fields) act {
	files := editTools{path: "path", oldText: "old_str", newText: "new_str", content: "file_text"}
	switch e.tool {
	case "bash", "powershell", "Bash":
		powerShell := e.tool == "powershell" || e.tool == "Bash" && systemShellIsPowerShell
		return shellTool{powerShell: powerShell, inert: []string{"shellId", "mode", "detach", "initial_wait"}}.act(input)
	case "edit", "Edit":
		if diff, ok := input.takeText("diff"); ok {
			// The header only repeats the path, and its marks would count as changed lines.
			if at := strings.Index(diff, "\n@@"); at >= 0 {
				diff = diff[at+1:]
			}
			return claudeFiles().read(input, edit{verb: "Edit", diff: func() string { return diff }})
		}
		return files.replace(input)
	case "create", "Write":
		return files.write(input, writeVerb)
	case "str_replace_editor":
		switch command, _ := input.takeText("command"); command {
		case "view":
			return readFile(input, "path")
		case "create":
			return files.write(input, writeVerb)
		case "insert":
			files.content, files.inert = "new_str", []string{"insert_line"}
			return files.write(input, "Insert into")
		default:
			return files.replace(input)
		}
	case "apply_patch":
		if e.input.Kind() == '"' {
			input = fields{jsonrpc.Field{Name: "input", Value: e.input}}
		}
		return patchAct(input, "input")
	case "view", "Read":
		return readFile(input, "path")
	case "grep", "rg", "Grep":
		return readSearch(input, "paths", "glob")
	case "glob", "Glob":
		return readSearch(input, "paths", "pattern")
	case "web_fetch", "WebFetch":
		return readFetch(input, "max_length", "start_index", "raw")
	}
	if strings.Contains(e.tool, "/") {
		return readJoinedName(e, "", "/")
	}
	return readJoinedName(e, "", "-")
}

func (copilot) phrase(e *event, v verdict) jsontext.Value {
	switch {
	case v.decision == abstain:
		return nil
	case e.kind == atPrompt:
		return encode(struct {
			Behavior decision `json:"behavior"`
			Message  string   `json:"message,omitzero"`
		}{v.decision, v.reason})
	default:
		return encode(struct {
			Decision decision `json:"permissionDecision"`
			Reason   string   `json:"permissionDecisionReason,omitzero"`
		}{v.decision, v.reason})
	}
}

func (copilot) turn(e *event, s Streams) turn {
	e.waitNotice = copilotProgress("Waiting for your reply in the chat. Press Ctrl+C to take over here.")
	awaitCopilotLog(e)
	message, replies := "", 0
	copilotRecords(e.transcript, func(record copilotRecord) {
		switch {
		case record.Type == "assistant.message":
			message = cmp.Or(record.Data.Content, message)
		case strings.Contains(record.Data.Content, replyMark):
			message, replies = "", replies+1
		default:
			message, replies = "", 0
		}
	}, "assistant.message", "user.message")
	ended := heldTurn(message, s, "block")
	if replies >= copilotMaxReplies {
		ended.deliver = func(context.Context, string) error {
			return fmt.Errorf("copilot takes only %d replies in a row; type the next one at the desk", copilotMaxReplies)
		}
	}
	return ended
}
