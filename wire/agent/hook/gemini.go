package hook

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/policy"
)

// gemini is Gemini CLI. It has no event for its prompts, and a hook's allow does not skip them.
type gemini struct{}

func (gemini) timeout() time.Duration { return time.Minute }

func (gemini) identify(e *event) {
	e.readCommon()
	switch e.name {
	case "BeforeTool":
		e.kind = beforeTool
	case "BeforeAgent":
		e.kind = promptSubmitted
	case "AfterAgent":
		e.kind = turnEnded
	case "SessionEnd":
		e.kind = sessionEnded
	}
	e.promptsOnRequest, e.unattended = true, sync.OnceValue(parentRunsOnePrompt)
	// These are all that its auto_edit mode and the policy in docs/hook.md free from prompts.
	e.mayChange = slices.Contains([]string{"run_shell_command", "write_file", "replace", "web_fetch"}, e.tool)
	// After Esc, Gemini CLI goes on but leaves the hook running.
	e.watchDesk = watchLog(e.transcript, `"type":"info","content":"Request cancelled."`)
}

func (gemini) act(e *event) act {
	served := decodeMember[struct {
		Server string `json:"server_name"`
		Tool   string `json:"tool_name"`
	}](e, "mcp_context")
	if served.Server != "" {
		return mcpCall{opaque{e.tool, e.input}, []toolName{{served.Server, served.Tool}}}
	}
	files := claudeFiles()
	files.everyMatch, files.inert = "allow_multiple", []string{"instruction", "expected_replacements"}
	switch input := fieldsOf(e.input); e.tool {
	case "run_shell_command":
		return shellTool{systemShellIsPowerShell, "dir_path", []string{"is_background", "delay_ms", "wait_for_previous"}}.act(input)
	case "replace":
		return files.replace(input)
	case "write_file":
		return files.write(input, writeVerb)
	case "read_file":
		return readFile(input, "file_path")
	case "read_many_files":
		return readSearch(input, "paths", "include")
	case "grep_search", "search_file_content", "list_directory":
		return readSearch(input, "dir_path", "include_pattern")
	case "glob":
		return readSearch(input, "dir_path", "pattern")
	case "web_fetch":
		return geminiFetch(e, input)
	default:
		return readJoinedName(e, "mcp_", "_")
	}
}

// maxFetches is how many URLs Gemini CLI takes from one prompt.
const maxFetches = 20

// geminiFetch finds the URLs in the tool's prompt as Gemini CLI does.
func geminiFetch(e *event, input fields) act {
	rest := input
	prompt, _ := rest.takeText("prompt")
	urls := slices.DeleteFunc(strings.Fields(prompt), func(word string) bool { return !strings.Contains(word, "://") })
	if url, ok := input.takeText("url"); ok {
		urls = append(urls, url)
	}
	switch len(urls) {
	case 0:
		return nil
	case 1:
		return fetch{urls[0], input.options("prompt")}
	default:
		return fetches{opaque{e.tool, e.input}, urls}
	}
}

// fetches gets several URLs. No grant for a host covers it, but a rule about any of them stops it.
type fetches struct {
	opaque
	urls []string
}

func (f fetches) calls(at place) []*policy.Call {
	calls := f.opaque.calls(at)
	for _, url := range f.urls[:min(len(f.urls), maxFetches)] {
		call := at.Fetch(url)
		call.Distinguish("other", "URLs")
		calls = append(calls, call)
	}
	return calls
}

func (f fetches) draft(at place, _ string) draft {
	d := f.opaque.draft(at, "")
	d.action = "Fetch " + heading(strings.Join(f.urls, " "), maxHeading)
	return d
}

func (gemini) phrase(_ *event, v verdict) jsontext.Value {
	switch v.decision {
	case abstain:
		return nil
	case askAtDesk:
		return encode(struct {
			Decision decision `json:"decision"`
			Message  string   `json:"systemMessage"`
		}{v.decision, v.reason})
	default:
		return encode(decisionReply{v.decision, v.reason})
	}
}

func (gemini) turn(e *event, s Streams) turn {
	// prompt_response holds all that was said since the person last typed. The transcript shows where its last part begins.
	message := strings.TrimSpace(e.longText("prompt_response"))
	var last string
	for line := range (&tail{path: e.transcript}).newLines() {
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
	return heldTurn(message, s, deny)
}
