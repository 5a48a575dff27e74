package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/rules"
	"proceed-mcp/state/symlinktest"
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/agent/claude"
	"proceed-mcp/wire/agent/codex"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// offered returns the grant that the broker would offer for an event.
func offered(t *testing.T, host agent.Host, event string) []policy.Scope {
	t.Helper()
	return new(rules.Set).Assess(policy.Query{Call: asked(t, host, event).Call}).Scopes
}

func TestWhatAGrantCovers(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	request := func(tool, input string) string {
		return strings.Replace(call(folder, tool, input), "PreToolUse", "PermissionRequest", 1)
	}
	bash := func(input string) string { return request("Bash", input) }
	edit := func(path, text string) string {
		return request("Edit", fmt.Sprintf(`{"file_path":%s,"old_string":"a","new_string":%q}`, jsonrpc.Quote(path), text))
	}
	patch := func(lines ...string) string {
		return request("apply_patch", fmt.Sprintf(`{"command":%s}`, jsonrpc.Quote("*** Begin Patch\n"+strings.Join(lines, "\n")+"\n*** End Patch")))
	}
	status, file, outside := bash(`{"command":"git status","timeout":5}`), filepath.Join(folder, "a.go"), filepath.Join(t.TempDir(), "a.go")
	for name, test := range map[string]struct {
		first, later string
		covered      bool
	}{
		"another description and order": {status, bash(`{"description":"x", "timeout":9, "command":"git \u0073tatus"}`), true},
		"a longer command":              {status, bash(`{"command":"git status; rm x","timeout":5}`), false},
		"another option":                {status, bash(`{"command":"git status","timeout":5,"dangerouslyDisableSandbox":true}`), false},
		"an option that is off":         {status, bash(`{"command":"git status","dangerouslyDisableSandbox":false}`), true},
		"a tool that reads":             {status, request("Grep", `{"pattern":"a","glob":"*.go"}`), true},
		"a search that reaches outside": {status, request("Glob", `{"pattern":"../**"}`), false},
		"another tool":                  {request("a", `{}`), request("b", `{}`), false},
		"a description that is content": {request("issue", `{"description":"a"}`), request("issue", `{"description":"b"}`), false},
		"ids that round alike":          {request("drop", `{"id":9007199254740992}`), request("drop", `{"id":9007199254740993}`), false},
		"another file by another tool":  {edit(file, "b"), request("Write", `{"file_path":"b.go","content":""}`), true},
		"a file outside":                {edit(file, "b"), edit(outside, "b"), false},
		"another edit outside":          {edit(outside, "b"), edit(outside, "c"), false},
		"an MCP tool with that path":    {edit(file, "b"), request("mcp__fs__rm", `{"file_path":"a.go"}`), false},
		"another patch of the file":     {patch("*** Update File: "+file, "+a"), patch("*** Update File: "+file, "+b"), true},
		"a patch that moves it outside": {edit(file, "b"), patch("*** Update File: "+file, "*** Move to: "+outside), false},
		"a patch of one more file":      {edit(file, "b"), patch("*** Update File: "+file, "+a", "  *** Add File: "+outside), false},
		"a patch from any folder":       {patch("*** Update File: a.go", "+a"), patch("*** Update File: a.go", "+b"), false},
	} {
		t.Run(name, func(t *testing.T) {
			var host agent.Host = claude.Agent{}
			if strings.Contains(test.later, "apply_patch") {
				host = codex.Agent{}
			}
			first, later := offered(t, host, test.first), offered(t, host, test.later)
			covered := len(later) > 0 && !slices.ContainsFunc(later, func(needed policy.Scope) bool {
				return !slices.ContainsFunc(first, func(held policy.Scope) bool { return held.Kind == needed.Kind && held.Key == needed.Key })
			})
			if len(first) == 0 || covered != test.covered {
				t.Errorf("the scopes are %v and %v", first, later)
			}
		})
	}
	if scopes := offered(t, claude.Agent{}, request("AskUserQuestion", `{"questions":[{"question":"Why?"}]}`)); len(scopes) > 0 {
		t.Errorf("a question offers %v", scopes)
	}
}

func TestACardNamesTheFileThatAPathLeadsTo(t *testing.T) {
	t.Parallel()
	folder, outside := t.TempDir(), t.TempDir()
	write := func(path string) string {
		prompt := asked(t, claude.Agent{}, call(folder, "Write", fmt.Sprintf(`{"file_path":%s,"content":""}`, jsonrpc.Quote(path))))
		return prompt.Action + "\n" + prompt.Context
	}
	if shown := write(filepath.Join(folder, "docs", "new.txt")); shown != "Write docs/new.txt\n" {
		t.Errorf("the card says %q", shown)
	}
	symlinktest.Make(t, outside, filepath.Join(folder, "docs"))
	if shown := write("docs/new.txt"); !strings.HasSuffix(shown, filepath.Base(outside)+"/new.txt\nReached by the path docs/new.txt") {
		t.Errorf("after a link took the folder's place, the card says %q", shown)
	}
	if shown := write("docs/../new.txt"); !strings.Contains(shown, "not certain") {
		t.Errorf("the card says %q", shown)
	}
}

func TestACommandsCardLeadsWithWhatMattersMost(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for line, action := range map[string]string{
		"go test ./... | tail":                     "Run: go test ./... | tail",
		"cd infra && terraform destroy":            "Run: cd infra && terraform destroy",
		"cd infra/eu/staging && terraform destroy": "Run a longer command: … terraform destroy",
		"git add -A\ngit push -f\necho done":       "Run a longer command: … git push -f …",
		"sudo " + strings.Repeat("make ", 1000):    "Run a longer command: sudo " + strings.Repeat("make ", 39) + "…",
	} {
		prompt := asked(t, claude.Agent{}, call(folder, "Bash", fmt.Sprintf(`{"command":%q}`, line)))
		if prompt.Action != action || !strings.Contains(prompt.Action+prompt.Details, line) {
			t.Errorf("%.40q gave %q", line, prompt.Action)
		}
	}
}

func TestTheGrantForReadingDoesNotCoverASearchThatPrintsASecret(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, ".env"), []byte("API_TOKEN=hunter2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	scope := func(tool, input string) policy.Scope {
		return offered(t, claude.Agent{}, strings.Replace(call(folder, tool, input), "PreToolUse", "PermissionRequest", 1))[0]
	}
	for input, covered := range map[string]bool{
		`{"pattern":"TOKEN","output_mode":"content"}`:            false,
		`{"pattern":"api_.*=","glob":"**/*"}`:                    false,
		`{"pattern":"TOKEN","glob":"*.{go,env}"}`:                false,
		`{"pattern":"TOKEN","glob":"**/*.{ts,tsx}"}`:             true,
		`{"pattern":"TOKEN","output_mode":"files_with_matches"}`: true,
		`{"pattern":"TODO"}`:                                     true,
	} {
		if got := scope("Grep", input); (got.Kind == policy.ScopeRead) != covered {
			t.Errorf("%s is offered %v", input, got)
		}
	}
	if got := scope("Glob", `{"pattern":"*"}`); got.Kind != policy.ScopeRead {
		t.Errorf("a list of names is offered %v", got)
	}
	if scope("Grep", `{"pattern":"API"}`) == scope("Grep", `{"pattern":"TOKEN"}`) {
		t.Error("a grant for one search covers another")
	}
}
