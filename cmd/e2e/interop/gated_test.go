//go:build interop && linux

package interop_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

// These tests gate the servers of real agents by connect --gate, call them, and undo it.

// readHome does not use homeFiles, since a running agent's files come and go.
func (d *desk) readHome(name string) string {
	text, err := os.ReadFile(filepath.Join(d.Home, name))
	d.Check(err)
	return string(text)
}

// gatesOnce runs connect and its removal twice each, and leaves the servers gated.
func (d *desk) gatesOnce(file string, connect ...string) {
	d.step("twice is once, and --remove restores every byte", func() {
		before := d.readHome(file)
		d.Succeed(connect...)
		gated := d.readHome(file)
		if d.Succeed(connect...); d.readHome(file) != gated || gated == before {
			d.t.Errorf("the first run left %s\nand the second %s", gated, d.readHome(file))
		}
		for range 2 {
			d.Succeed("connect", connect[1], "--remove", "--write")
			if diff := cmp.Diff(before, d.readHome(file)); diff != "" {
				d.t.Error(diff)
			}
		}
		d.Succeed(connect...)
	})
}

func TestInteropGatedClaudeCode(t *testing.T) {
	if outsideJail(t, "@anthropic-ai/claude-code@2.1.358") {
		return
	}
	d, remote := newDesk(t, `"name":"Bash"`), e2etest.StartRemoteNotes(t, mcp.StreamableHTTPOptions{})
	d.put(".claude.json", `{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":["made-up"]},"projects":{%q:{"hasTrustDialogAccepted":true}}}`, d.project)
	d.put(".claude/settings.json", `{"permissions":{"allow":["mcp__files","mcp__memory"]}}`)
	for _, server := range [][]string{
		{"--scope", "user", "files", "--", rigtest.NPM(t, "node_modules/.bin/mcp-server-filesystem"), "${HOME}/shop"},
		{"memory", "--env", "MEMORY_FILE_PATH=${HOME}/shop/memory.jsonl", "--", rigtest.NPM(t, "node_modules/.bin/mcp-server-memory")},
		{"--scope", "user", "--transport", "http", "--callback-port", "8080", "tracker", "${TRACKER:-" + remote.URL + "}/mcp", "--header", "Authorization: Bearer ${TRACKER_TOKEN}"},
	} {
		add := d.Program("claude", append([]string{"mcp", "add"}, server...)...)
		add.Dir = d.project
		if result := d.RunCommand(add); result.Code != 0 {
			t.Fatal(result)
		}
	}
	servers := func() []any {
		values := e2etest.SampleClient{}.Decode(d.Rig, d.readHome(".claude.json"))
		return []any{values["mcpServers"], values["projects"].(map[string]any)[d.project].(map[string]any)["mcpServers"]}
	}
	before := servers()
	d.gatesOnce(".claude.json", "connect", "claude", "--hook", "--gate", "--pass-read-only", "--write")

	d.open("TRACKER_TOKEN=" + e2etest.TrackerToken + " ANTHROPIC_BASE_URL=" + d.modelURL +
		" ANTHROPIC_API_KEY=made-up CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 ENABLE_TOOL_SEARCH=false claude --permission-mode manual")
	d.step("starts", func() {
		d.see("manual mode")
		d.until("all three servers", func() bool {
			d.prompt()
			d.finishTurn()
			return d.model.hasHeard("mcp__files__write_file") && d.model.hasHeard("mcp__memory__read_graph") && d.model.hasHeard("mcp__tracker__write")
		})
	})
	write := func(name string) toolCall {
		return toolCall{Name: "mcp__files__write_file", Input: fmt.Sprintf(`{"path":%q,"content":"text"}`, filepath.Join(d.project, name))}
	}
	d.step("a write waits for its answer, and a read does not ask", func() {
		d.prompt(write("approved"), write("rejected"), toolCall{Name: "mcp__files__list_directory", Input: fmt.Sprintf(`{"path":%q}`, d.project)})
		card := d.Card("shop/approved")
		d.wantFile("approved", false)
		d.Tap(card, "Approve")
		d.Tap(d.Card("shop/rejected"), "Reject")
		d.finishTurn()
		d.wantFile("rejected", false)
		d.wantHeard("[FILE] approved")
	})
	d.step("a project's server keeps its environment", func() {
		d.prompt(toolCall{Name: "mcp__memory__create_entities", Input: `{"entities":[{"name":"Ada","entityType":"person","observations":[]}]}`})
		d.Tap(d.Card("create_entities"), "Approve")
		d.finishTurn()
		e2etest.WantText(d.t, d.readHome("shop/memory.jsonl"), "Ada")
	})
	d.step("a remote server keeps its header, and the hook and the gate ask once", func() {
		d.prompt(toolCall{Name: "mcp__tracker__write", Input: `{"text":"a ticket"}`})
		d.Say("/away")
		d.Tap(d.Card("a ticket"), "Approve") // A second card would hold the turn.
		d.finishTurn()
		d.wantHeard("wrote a ticket")
		d.wantOnNoCommandLine(e2etest.TrackerToken, "gate\x00--label\x00tracker")
	})
	d.step("--remove restores the servers in the file that Claude Code has rewritten", func() {
		d.press("/exit")
		d.until("Claude Code to end", func() bool {
			d.press("Enter")
			return strings.Contains(d.screen(), "EXITED")
		})
		d.Succeed("connect", "claude", "--remove", "--write")
		if diff := cmp.Diff(before, servers()); diff != "" {
			d.t.Error(diff)
		}
	})
}

// wantOnNoCommandLine looks at the jail's processes that hold marker, of which there must be one.
func (d *desk) wantOnNoCommandLine(secret, marker string) {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	seen := false
	for _, path := range paths {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), marker) {
			if seen = true; strings.Contains(string(line), secret) {
				d.t.Errorf("a process runs as %q", line)
			}
		}
	}
	if !seen {
		d.t.Errorf("no process runs with %q", marker)
	}
}

// gatedAgent is an agent with a local and a remote server, whose header has a variable in the agent's own syntax.
type gatedAgent struct {
	name, npmPackage, marker string
	// In config and command, <program> and <arguments> stand for the local server, <remote> for the other, and <model> for the model.
	file, config string
	// command runs one prompt with no questions at the desk.
	command string
	call    func(server, tool string) toolCall
}

func (a gatedAgent) run(t *testing.T) {
	if outsideJail(t, a.npmPackage) {
		return
	}
	d, remote := newDesk(t, a.marker), e2etest.StartRemoteNotes(t, mcp.StreamableHTTPOptions{})
	notes := e2etest.NotesCommand("plain")
	d.put(a.file, "%s", strings.NewReplacer("<program>", notes[0], "<arguments>", `"`+strings.Join(notes[1:], `", "`)+`"`, "<remote>", remote.URL, "<model>", d.modelURL).Replace(a.config))
	d.gatesOnce(a.file, "connect", a.name, "--gate", "--write")
	d.step("both servers are reached through the gate", func() {
		local, far := a.call("local", "write"), a.call("tracker", "write")
		local.Input, far.Input = `{"text":"a near note"}`, `{"text":"a far note"}`
		d.model.plan("gated-task", local, far)
		d.open("TRACKER_TOKEN=" + e2etest.TrackerToken + " " + strings.ReplaceAll(a.command, "<model>", d.modelURL) + " gated-task")
		for _, note := range []string{"a near note", "a far note"} {
			d.until("a card for "+note, func() bool { return strings.Contains(fmt.Sprint(d.Fake.Messages()), note) })
			d.Tap(d.Card(note), "Approve")
		}
		d.see("EXITED")
		d.wantHeard("wrote a near note")
		d.wantHeard("wrote a far note")
	})
}

func TestInteropGatedCodex(t *testing.T) {
	gatedAgent{
		name: "codex", npmPackage: "@openai/codex@0.177.4", marker: `"name":"exec_command"`, file: ".codex/config.toml",
		config: `model = "scripted"
model_provider = "scripted"
model_providers.scripted = { name = "scripted", base_url = "<model>/v1", env_key = "TRACKER_TOKEN" }
[mcp_servers]
local = { command = "<program>", args = [<arguments>], required = true, default_tools_approval_mode = "approve" }
[mcp_servers.tracker]
url = "<remote>"
bearer_token_env_var = "TRACKER_TOKEN"
required = true
default_tools_approval_mode = "approve"
`,
		command: "codex exec --skip-git-repo-check",
		call:    func(server, tool string) toolCall { return toolCall{Namespace: "mcp__" + server, Name: tool} },
	}.run(t)
}

func TestInteropGatedGemini(t *testing.T) {
	gatedAgent{
		name: "gemini", npmPackage: "@google/gemini-cli@0.72.0", marker: "functionDeclarations", file: ".gemini/settings.json",
		config: `{"security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}}, "mcpServers": {
			"local": {"command": "<program>", "args": [<arguments>], "trust": true},
			"tracker": {"httpUrl": "<remote>", "headers": {"Authorization": "Bearer $TRACKER_TOKEN"}, "trust": true}}}`,
		command: "GOOGLE_GEMINI_BASE_URL=<model> GEMINI_API_KEY=made-up gemini -m gemini-2.5-flash -p",
		call:    func(server, tool string) toolCall { return toolCall{Name: "mcp_" + server + "_" + tool} },
	}.run(t)
}

func TestInteropGatedOpenCode(t *testing.T) {
	gatedAgent{
		name: "opencode", npmPackage: "opencode-ai@1.19.5", marker: `"name":"bash"`, file: ".config/opencode/opencode.json",
		config: `{"model": "scripted/one",
			"provider": {"scripted": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "<model>/v1", "apiKey": "made-up"}, "models": {"one": {}}}},
			"mcp": {"local": {"type": "local", "command": ["<program>", <arguments>]},
				"tracker": {"type": "remote", "url": "<remote>", "oauth": false, "headers": {"Authorization": "Bearer {env:TRACKER_TOKEN}"}}}}`,
		command: "OPENCODE_DISABLE_MODELS_FETCH=1 opencode run",
		call:    func(server, tool string) toolCall { return toolCall{Name: server + "_" + tool} },
	}.run(t)
}

func TestInteropGatedCopilot(t *testing.T) {
	gatedAgent{
		name: "copilot", npmPackage: "@github/copilot@1.0.102", marker: `"name":"bash"`, file: ".copilot/mcp-config.json",
		config: `{"mcpServers": {"local": {"type": "local", "command": "<program>", "args": [<arguments>], "tools": ["*"]},
			"tracker": {"type": "http", "url": "<remote>", "headers": {"Authorization": "Bearer ${TRACKER_TOKEN}"}, "tools": ["*"]}}}`,
		command: "COPILOT_OFFLINE=true COPILOT_PROVIDER_BASE_URL=<model>/v1 COPILOT_MODEL=scripted copilot --allow-all-tools -p",
		call:    func(server, tool string) toolCall { return toolCall{Name: server + "-" + tool} },
	}.run(t)
}
