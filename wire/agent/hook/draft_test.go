package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/agent/claude"
	"proceed-mcp/wire/agent/codex"
	"proceed-mcp/wire/agent/cursor"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// call is a pre-tool event of Claude Code.
func call(folder, tool, input string) string {
	return fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"0123456789abcdef","cwd":%s,"tool_name":%q,"tool_input":%s}`, jsonrpc.Quote(folder), tool, input)
}

// asked returns the one prompt to which an event leads. It must be one that the broker takes.
func asked(t *testing.T, host agent.Host, event string) link.Prompt {
	t.Helper()
	var prompts []link.Prompt
	_, err := runHook(t, host, strings.NewReader(event), func(prompt link.Prompt) (approval.View, error) {
		prompts = append(prompts, prompt)
		prompt.ClientRequestID = "1"
		if err := approval.ValidateLabel(prompt.Label); err != nil {
			return approval.View{}, err
		}
		return approval.View{Resolution: approval.Rejected}, prompt.Validate()
	})
	if err != nil || len(prompts) != 1 {
		t.Fatalf("%d prompts, and the error %v", len(prompts), err)
	}
	return prompts[0]
}

func hostOf(tool string) agent.Host {
	if tool == "apply_patch" {
		return codex.Agent{}
	}
	return claude.Agent{}
}

func TestEachKindOfCallHasItsForm(t *testing.T) {
	t.Parallel()
	type shown struct {
		Action, Context, Details string
		Format                   approval.Format
	}
	for name, test := range map[string]struct {
		tool, input string
		want        shown
	}{
		"short command": {"Bash", `{"command":"git push","description":"Push\nIn /tmp","dangerouslyDisableSandbox":true,"timeout":5}`,
			shown{"Run: git push", "dangerouslyDisableSandbox: true\ndescription: \"Push\\nIn /tmp\", timeout: 5", "", ""}},
		"script": {"Bash", `{"command":"cd db\nrm -rf ."}`, shown{"Run a longer command: … rm -rf .", "", "cd db\nrm -rf .", approval.Command}},
		"edit": {"Edit", `{"file_path":"a.go","old_string":"a\nb\nc","new_string":"a\nB\nc","replace_all":true}`,
			shown{"Edit a.go (+1 -1 lines), at every match", "", " a\n-b\n+B\n c", approval.Diff}},
		"edit of one match": {"Edit", `{"file_path":"a.go","old_string":"a","new_string":"b","replace_all":false}`,
			shown{"Edit a.go (+1 -1 lines)", "", "-a\n+b", approval.Diff}},
		"a switch that is text": {"Edit", `{"file_path":"a.go","old_string":"a","new_string":"b","replace_all":"true"}`,
			shown{"Edit a.go (+1 -1 lines)", `replace_all: "true"`, "-a\n+b", approval.Diff}},
		"edit that drops a line break": {"Edit", `{"file_path":"a.go","old_string":"a\n","new_string":"a"}`, shown{"Edit a.go (-1 line)", "", " a\n-", approval.Diff}},
		"several edits": {"MultiEdit", `{"file_path":"a.go","edits":[{"old_string":"a","new_string":"b"},{"old_string":"c","new_string":"","replace_all":true}]}`,
			shown{"Edit a.go (+1 -2 lines), at every match", "", "@@ edit 1 @@\n-a\n+b\n@@ edit 2, at every match @@\n-c", approval.Diff}},
		"write": {"Write", `{"file_path":"a.txt","content":"one\n-two\n"}`, shown{"Write a.txt (+2 lines)", "", "+one\n+-two", approval.Diff}},
		"cell":  {"NotebookEdit", `{"notebook_path":"a.ipynb","cell_id":"c1","new_source":"x = 1"}`, shown{"Edit a cell of a.ipynb (+1 line)", `cell_id: "c1"`, "+x = 1", approval.Diff}},
		"patch": {"apply_patch", `{"command":"*** Begin Patch\n*** Delete File: a\n*** Add File: b\n+x\n*** End Patch"}`,
			shown{"Delete a, Add b (+1 line)", "", "*** Begin Patch\n*** Delete File: a\n*** Add File: b\n+x\n*** End Patch", approval.Diff}},
		"fetch":                     {"WebFetch", `{"url":"https://go.dev/doc","prompt":"Sum up"}`, shown{"Fetch https://go.dev/doc", `prompt: "Sum up"`, "", ""}},
		"search":                    {"Grep", `{"pattern":"a\nb","path":"/etc"}`, shown{"Search /etc for a…", "pattern:\n    a\n    b", "", ""}},
		"plan":                      {"ExitPlanMode", `{"plan":"# Tidy\n\n1. Move"}`, shown{"Start on this plan: Tidy", "", "# Tidy\n\n1. Move", ""}},
		"other tool":                {"mcp__db__drop", `{"id":12345678901234567890123,"to":"\u00e9"}`, shown{"Use drop on db", "", "{\n  \"id\": 12345678901234567890123,\n  \"to\": \"é\"\n}", approval.JSON}},
		"known tool, unknown input": {"Bash", `{"command":["rm","x"]}`, shown{"Use Bash", "", "{\n  \"command\": [\n    \"rm\",\n    \"x\"\n  ]\n}", approval.JSON}},
	} {
		t.Run(name, func(t *testing.T) {
			prompt := asked(t, hostOf(test.tool), call("", test.tool, test.input))
			if diff := cmp.Diff(test.want, shown{prompt.Action, prompt.Context, prompt.Details, prompt.Format}); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestEveryValueReachesThePerson(t *testing.T) {
	t.Parallel()
	for tool, keys := range map[string][]string{
		"Bash": {"command", "description"}, "Edit": {"file_path", "old_string", "new_string"}, "Write": {"file_path", "content"},
		"apply_patch": {"command"}, "ExitPlanMode": {"plan"}, "AskUserQuestion": nil, "mcp__a__b": {"text"},
		"WebFetch": {"url", "prompt"}, "Read": {"file_path"}, "Grep": {"path", "glob", "pattern"},
	} {
		for _, size := range []int{1, 199, 200, 990, 1001, 5000} {
			var input agent.Fields
			var values []string
			for _, key := range append(keys, "added_later") {
				values = append(values, strings.Repeat("я", size)+key)
				input = append(input, jsonrpc.Field{Name: key, Value: jsonrpc.Quote(values[len(values)-1])})
			}
			if tool == "AskUserQuestion" {
				long := values[0]
				values = append(values, long+"?", long+"header", long+"label", long+"why", long+"preview")
				input = append(input, jsonrpc.Field{Name: "questions", Value: fmt.Appendf(nil,
					`[{"question":"%s?","header":"%[1]sheader","options":[{"label":"%[1]slabel","description":"%[1]swhy","preview":"%[1]spreview"},{"label":"no"}]}]`, long)})
			}
			prompt := asked(t, hostOf(tool), call("/"+strings.Repeat("f", size), tool, string(jsonrpc.Object(input...))))
			for _, value := range values {
				if !strings.Contains(strings.Join(prompt.Texts(), "\n"), value) {
					t.Errorf("%s with values of %d characters lacks …%s", tool, size, strings.TrimLeft(value, "я"))
				}
			}
		}
	}
}

func TestAHeadingNeverHoldsHalfASecret(t *testing.T) {
	t.Parallel()
	command := "echo " + strings.Repeat("x", maxHeading-30) + " https://me:made-up-password@example.com"
	if action := asked(t, claude.Agent{}, call("", "Bash", `{"command":"`+command+`"}`)).Action; strings.Contains(action, "made-up") {
		t.Error(action)
	}
}

func TestAWriteSaysThatItOverwritesAndKeepsTheOldTextPrivate(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, ".env"), []byte("PASS=hush"), 0o600); err != nil {
		t.Fatal(err)
	}
	prompt := asked(t, claude.Agent{}, call(folder, "Write", `{"file_path":".env","content":"PASS="}`))
	if all := strings.Join(prompt.Texts(), "\n"); prompt.Action != "Overwrite .env (+1 line)" || strings.Contains(all, "hush") {
		t.Error(all)
	}
}

func TestCursorsEventsAreTranslated(t *testing.T) {
	t.Parallel()
	const common = `"conversation_id":"c-1","workspace_roots":["/w/shop"],"transcript_path":null,`
	shell := asked(t, cursor.Agent{}, `{`+common+`"hook_event_name":"beforeShellExecution","command":"ls","cwd":"","sandbox":false}`)
	if shell.Label != "cursor · shop · c-1" || shell.Action != "Run: ls" || !strings.HasSuffix(shell.Context, "sandbox: false") {
		t.Errorf("%+v", shell)
	}
	mcp := asked(t, cursor.Agent{}, `{`+common+`"hook_event_name":"beforeMCPExecution","tool_name":"Shell","tool_input":"{\"command\":\"ls\"}","url":"https://example.com/mcp"}`)
	if mcp.Action != "Use Shell on https://example.com/mcp" || mcp.Details != "{\n  \"command\": \"ls\"\n}" {
		t.Errorf("%+v", mcp)
	}
}
