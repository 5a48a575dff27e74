package gemini

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/agent/claude"
	"proceed-mcp/wire/mcp/jsonrpc"
)

func (Agent) MarksChanges() {}

func (Agent) Timeout() time.Duration { return time.Minute }

func (Agent) Identify(e *agent.Event) {
	e.ReadCommon()
	switch e.Name {
	case "BeforeTool":
		e.Kind = agent.BeforeTool
	case "AfterTool":
		e.Kind, e.TakesMessage = agent.AfterTool, true
	case "Notification":
		e.Kind, e.Cause = agent.WaitsAtDesk, e.LongText("message")
	case "BeforeAgent":
		e.Kind = agent.PromptSubmitted
	case "AfterAgent":
		e.Kind, e.TakesMessage = agent.TurnEnded, true
		if _, failure := lastWords(e.Transcript); failure != "" {
			e.Kind, e.Cause = agent.TurnFailed, failure
		}
	case "SessionEnd":
		e.Kind = agent.SessionEnded
	}
	e.PromptsOnRequest, e.Unattended = true, sync.OnceValue(e.RunsOnePrompt)
	e.Process = func() int { return agent.Ancestor(name) }
	e.LastWords = func() string {
		words, _ := lastWords(e.Transcript)
		return words
	}
	// These are all that its auto_edit mode and the policy in its page of the docs free from prompts.
	e.MayChange = slices.Contains([]string{"run_shell_command", "write_file", "replace", "web_fetch"}, e.Tool)
	// After Esc, Gemini CLI goes on but leaves the hook running.
	e.WatchDesk = agent.WatchLog(e.Transcript, `"type":"info","content":"Request cancelled."`)
}

func (Agent) Act(e *agent.Event) agent.Act {
	served := agent.DecodeMember[struct {
		Server string `json:"server_name"`
		Tool   string `json:"tool_name"`
	}](e, "mcp_context")
	if served.Server != "" {
		return e.ServedBy(served.Server, served.Tool)
	}
	files := claude.FileTools()
	files.EveryMatch, files.Inert = "allow_multiple", []string{"instruction", "expected_replacements"}
	switch input := agent.FieldsOf(e.Input); e.Tool {
	case "run_shell_command":
		inert := []string{"is_background", "delay_ms", "wait_for_previous"}
		return agent.ShellTool{PowerShell: agent.SystemShellIsPowerShell, Folder: "dir_path", Inert: inert}.Act(input)
	case "replace":
		return files.Replace(input)
	case "write_file":
		return files.Write(input, agent.WriteVerb)
	case "read_file":
		return agent.ReadFile(input, "file_path")
	case "read_many_files":
		return agent.ReadSearch(input, "paths", "include")
	case "grep_search", "search_file_content", "list_directory":
		return agent.ReadSearch(input, "dir_path", "include_pattern")
	case "glob":
		return agent.ReadSearch(input, "dir_path", "pattern")
	case "web_fetch":
		return readFetch(e, input)
	default:
		return agent.ReadJoinedName(e, "mcp_", "_")
	}
}

// readFetch finds the URLs in the tool's prompt as Gemini CLI does.
func readFetch(e *agent.Event, input agent.Fields) agent.Act {
	rest := input
	prompt, _ := rest.TakeText("prompt")
	urls := slices.DeleteFunc(strings.Fields(prompt), func(word string) bool { return !strings.Contains(word, "://") })
	if url, ok := input.TakeText("url"); ok {
		urls = append(urls, url)
	}
	switch len(urls) {
	case 0:
		return nil
	case 1:
		return agent.Fetch{URL: urls[0], Options: input.Options("prompt")}
	default:
		return agent.Fetches{Opaque: e.Opaque(), URLs: urls}
	}
}

func (Agent) Reply(_ *agent.Event, v agent.Verdict) jsontext.Value {
	var r struct {
		Decision   agent.Decision `json:"decision,omitzero"`
		Reason     string         `json:"reason,omitzero"`
		Notice     string         `json:"systemMessage,omitzero"`
		Continue   *bool          `json:"continue,omitzero"`
		StopReason string         `json:"stopReason,omitzero"`
		Specific   struct {
			Context string `json:"additionalContext"`
		} `json:"hookSpecificOutput,omitzero"`
	}
	r.Decision = v.Decision
	switch {
	case v.Message != "":
		r.Specific.Context = agent.MessagePreface + v.Message
	case v.Decision == agent.Abstain:
		return nil
	case v.Decision == agent.AskAtDesk:
		r.Notice = v.Reason
	default:
		r.Reason = v.Reason
	}
	if v.Stop {
		r.Continue, r.StopReason = new(false), agent.StoppedNotice
	}
	return agent.Encode(r)
}

func (Agent) Turn(e *agent.Event, s agent.Streams) agent.Turn {
	// prompt_response holds all that was said since the person last typed.
	// The transcript shows where its last part begins.
	message := strings.TrimSpace(e.LongText("prompt_response"))
	if last, _ := lastWords(e.Transcript); last != "" && strings.HasSuffix(message, last) {
		message = last
	}
	return agent.HeldTurn(message, s, agent.Deny)
}

// lastWords reads the present turn: what the model said last, and the error that came after that, if any.
func lastWords(transcript string) (words, failure string) {
	type record struct {
		Type    string         `json:"type"`
		Content jsontext.Value `json:"content"`
	}
	for line := range agent.Recent(transcript).NewLines() {
		entry, _ := agent.ReadRecord[record](line, `"content":`)
		text, _ := jsonrpc.Text(entry.Content)
		switch {
		case entry.Type == "gemini":
			words, failure = cmp.Or(strings.TrimSpace(text), words), ""
		case entry.Type == "error":
			failure = text
		case entry.Type == "user" && !bytes.Contains(entry.Content, []byte(`"functionResponse"`)):
			words, failure = "", ""
		}
	}
	return words, failure
}
