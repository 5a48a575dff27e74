package e2etest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// HookPoint is one event of one host, with the verdicts that the host understands. Deny takes the reason.
type HookPoint struct {
	Host, Event, Allow, Deny string
	// atDesk means that the host prompts by itself when there is no verdict.
	AtDesk bool
}

func HookPoints() map[string]HookPoint {
	const (
		request = `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":`
		preTool = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":`
		copilot = `"sessionId":"session-0001","cwd":"/w/shop","toolName":"bash",`
	)
	requestDeny, preToolDeny := request+`"deny","message":"%s"}}}`, preTool+`"deny","permissionDecisionReason":"%s"}}`
	return map[string]HookPoint{
		"claude request": {"claude", HookShell("PermissionRequest", "make"), request + `"allow"}}}`, requestDeny, true},
		"claude pretool": {"claude", HookShell("PreToolUse", "make"), preTool + `"allow"}}`, preToolDeny, false},
		"codex request":  {"codex", HookShell("PermissionRequest", "make"), request + `"allow"}}}`, requestDeny, true},
		"codex pretool":  {"codex", HookShell("PreToolUse", "make"), "", preToolDeny, false},
		"gemini": {"gemini", HookEvent("BeforeTool", "run_shell_command", `{"command":"make"}`),
			`{"decision":"allow"}`, `{"decision":"deny","reason":"%s"}`, false},
		"cursor": {"cursor", `{"hook_event_name":"beforeShellExecution","conversation_id":"session-0001","cwd":"/w/shop","command":"make"}`,
			`{"permission":"allow"}`, `{"permission":"deny","user_message":"%[1]s","agent_message":"%[1]s"}`, false},
		"copilot request": {"copilot", `{"hookName":"permissionRequest",` + copilot + `"toolInput":{"command":"make"}}`,
			`{"behavior":"allow"}`, `{"behavior":"deny","message":"%s"}`, true},
		"copilot pretool": {"copilot", `{` + copilot + `"toolArgs":{"command":"make"}}`,
			`{"permissionDecision":"allow"}`, `{"permissionDecision":"deny","permissionDecisionReason":"%s"}`, false},
		"opencode request": {"opencode", HookEvent("permission.asked", "bash", `{"command":"make"}`),
			`{"decision":"allow"}`, `{"decision":"deny","reason":"%s"}`, true},
		"opencode pretool": {"opencode", HookEvent("tool.execute.before", "bash", `{"command":"make"}`),
			`{"decision":"allow"}`, `{"decision":"deny","reason":"%s"}`, false},
	}
}

// PromptOpen reports whether the host shows its own prompt while the hook waits.
func (p HookPoint) PromptOpen() bool { return p.AtDesk && (p.Host == "claude" || p.Host == "opencode") }

func HookEvent(name, tool, input string) string {
	return fmt.Sprintf(`{"hook_event_name":%q,"session_id":"session-0001","cwd":"/w/shop","tool_name":%q,"tool_input":%s}`, name, tool, input)
}

func HookShell(name, command string) string {
	return HookEvent(name, "Bash", fmt.Sprintf(`{"command":%q}`, command))
}

func StartHook(r *rigtest.Rig, event string, args ...string) *rig.Process {
	cmd := r.Command(append([]string{"hook"}, args...)...)
	cmd.Stdin = strings.NewReader(event)
	return r.Launch(cmd)
}

// VerdictOf leaves out the line with which Copilot CLI is told that the hook waits.
func VerdictOf(result rig.Result) string {
	if strings.HasPrefix(result.Stdout, `{"type":"progress"`) {
		_, result.Stdout, _ = strings.Cut(result.Stdout, "\n")
	}
	return strings.TrimSpace(result.Stdout)
}

func WantVerdict(t *testing.T, result rig.Result, want string) {
	t.Helper()
	if result.Code != 0 || VerdictOf(result) != want {
		t.Errorf("got %v\nwant exit 0 and %s", result, want)
	}
}

// WantFailsClosed wants silence where the host then prompts, and a denial everywhere else.
func (p HookPoint) WantFailsClosed(t *testing.T, result rig.Result, cause string) {
	t.Helper()
	result.Stdout = VerdictOf(result)
	opening, _, _ := strings.Cut(p.Deny, "%")
	denied := strings.HasPrefix(result.Stdout, opening) && strings.Contains(result.Stdout, cause)
	if result.Code != 0 || p.AtDesk && result.Stdout != "" || !p.AtDesk && !denied || !strings.Contains(result.Stderr, cause) {
		t.Errorf("want it to fail closed over %q; got %v", cause, result)
	}
}

// AwaitStatus asks until the status has the text, or lacks it. A hook does not wait for its report to arrive.
func AwaitStatus(r *rigtest.Rig, text string, present bool) {
	for range 500 {
		if strings.Contains(r.Succeed("status", "--json"), text) == present {
			return
		}
	}
	r.Check(fmt.Errorf("waited in vain for %s (present: %t) in %s", text, present, r.Succeed("status", "--json")))
}

// InShop moves an event to a project that exists.
func InShop(r *rigtest.Rig, event string) string {
	shop := filepath.Join(r.Home, "shop")
	r.Check(os.MkdirAll(filepath.Join(shop, ".git"), 0o700))
	return strings.ReplaceAll(event, `"/w/shop"`, string(jsonrpc.Quote(shop)))
}

// Running is the point's event for another command, in a project that exists.
func (p HookPoint) Running(r *rigtest.Rig, command string) string {
	return strings.Replace(InShop(r, p.Event), `"make"`, string(jsonrpc.Quote(command)), 1)
}

func SaveHookRules(r *rigtest.Rig, rules string) {
	r.Check(os.WriteFile(filepath.Join(r.StateDir, "rules.json"), []byte(`{"rules":[`+rules+`]}`), 0o600))
}
