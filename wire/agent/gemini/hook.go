package gemini

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/agent/claude"
)

func (Agent) MarksChanges() {}

func (Agent) Timeout() time.Duration { return time.Minute }

func (Agent) Identify(e *agent.Event) {
	e.ReadCommon()
	switch e.Name {
	case "BeforeTool":
		e.Kind = agent.BeforeTool
	case "BeforeAgent":
		e.Kind = agent.PromptSubmitted
	case "AfterAgent":
		e.Kind = agent.TurnEnded
	case "SessionEnd":
		e.Kind = agent.SessionEnded
	}
	e.PromptsOnRequest, e.Unattended = true, sync.OnceValue(agent.ParentRunsOnePrompt)
	// These are all that its auto_edit mode and the policy in docs/hook.md free from prompts.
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
	switch v.Decision {
	case agent.Abstain:
		return nil
	case agent.AskAtDesk:
		return agent.Encode(struct {
			Decision agent.Decision `json:"decision"`
			Message  string         `json:"systemMessage"`
		}{v.Decision, v.Reason})
	default:
		return agent.Encode(agent.DecisionReply{Decision: v.Decision, Reason: v.Reason})
	}
}

func (Agent) Turn(e *agent.Event, s agent.Streams) agent.Turn {
	// prompt_response holds all that was said since the person last typed. The transcript shows where its last part begins.
	message := strings.TrimSpace(e.LongText("prompt_response"))
	var last string
	for line := range (&agent.Tail{Path: e.Transcript}).NewLines() {
		var entry struct {
			Content string `json:"content"`
		}
		if bytes.Contains(line, []byte(`"type":"gemini"`)) && json.Unmarshal(line, &entry, jsontext.AllowInvalidUTF8(true)) == nil {
			last = strings.TrimSpace(entry.Content)
		}
	}
	if last != "" && strings.HasSuffix(message, last) {
		message = last
	}
	return agent.HeldTurn(message, s, agent.Deny)
}
