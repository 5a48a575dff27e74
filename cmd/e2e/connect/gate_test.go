package connect_test

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/pelletier/go-toml/v2"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func sampleClients() []e2etest.SampleClient {
	apps := map[string]string{"darwin": "Library/Application Support", "windows": "AppData/Roaming"}[runtime.GOOS]
	if apps == "" {
		apps = ".config"
	}
	return []e2etest.SampleClient{
		{
			Name: "claude", File: ".claude.json", ServersKey: "mcpServers", Hooks: true,
			Gated: map[string]string{"files": "1m40s", "tracker": "25s"}, Left: []string{"legacy", "sso"},
		},
		{
			Name: "claude-desktop", File: apps + "/Claude/claude_desktop_config.json", ServersKey: "mcpServers", Hooks: false,
			Gated: map[string]string{"files": "50s", "db": "50s"},
		},
		{
			Name: "codex", File: ".codex/config.toml", ServersKey: "mcp_servers", Hooks: true,
			Gated: map[string]string{"files": "1m40s", "tracker": "4m10s", "db": "4m10s"}, Left: []string{"scoped one"},
		},
		{
			Name: "gemini", File: ".gemini/settings.json", ServersKey: "mcpServers", Hooks: true,
			Gated: map[string]string{"files": "8m20s", "tracker": "5s"}, Left: []string{"legacy"},
		},
		{
			Name: "cursor", File: ".cursor/mcp.json", ServersKey: "mcpServers", Hooks: true,
			Gated: map[string]string{"files": "50s", "tracker": "50s"}, Left: []string{"one-click"},
		},
		{
			Name: "copilot", File: ".copilot/mcp-config.json", ServersKey: "mcpServers", Hooks: true,
			Gated: map[string]string{"files": "", "tracker": "50s"}, Left: []string{"static"},
		},
		{
			Name: "opencode", File: ".config/opencode/opencode.json", ServersKey: "mcp", Hooks: true,
			Gated: map[string]string{"files": "50s", "tracker": "50s"},
		},
		{
			Name: "vscode", File: apps + "/Code/User/mcp.json", ServersKey: "servers", Hooks: false,
			Gated: map[string]string{"files": "", "tracker": ""}, Left: []string{"socket", "boxed"},
		},
	}
}

func forEachSample(t *testing.T, test func(t *testing.T, r *rigtest.Rig, c e2etest.SampleClient, text string)) {
	t.Parallel()
	for _, c := range sampleClients() {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.New(t)
			saved, err := os.ReadFile(filepath.Join("testdata", "clients", c.Name+filepath.Ext(c.File)))
			r.Check(err)
			text := strings.ReplaceAll(string(saved), "\r\n", "\n") // Git may have changed the line endings.
			e2etest.PutInHome(r, c.File, text)
			test(t, r, c, text)
		})
	}
}

func commandOf(entry map[string]any) (words []string) {
	for _, key := range []string{"command", "args"} {
		list, _ := entry[key].([]any)
		for _, word := range append(list, entry[key]) {
			if text, ok := word.(string); ok {
				words = append(words, text)
			}
		}
	}
	return words
}

func TestConnectGatesEachClientsServersOnce(t *testing.T) {
	forEachSample(t, func(t *testing.T, r *rigtest.Rig, c e2etest.SampleClient, before string) {
		printed := r.Succeed("connect", c.Name, "--gate")
		if files := homeFiles(r); len(files) != 1 || files[c.File] != before {
			t.Fatalf("printing left %v", files)
		}
		said := r.Succeed("connect", c.Name, "--gate", "--write")
		files := homeFiles(r)
		for name, maxWait := range c.Gated {
			old, entry := c.Entry(r, before, name), c.Entry(r, files[c.File], name)
			want := []string{r.Binary, "gate", "--label", name}
			if maxWait != "" {
				want = append(want, "--max-wait", maxWait)
			}
			if commandOf(old) == nil {
				want = append(want, "--remote", "--state-dir", r.StateDir)
			} else {
				want = slices.Concat(want, []string{"--state-dir", r.StateDir, "--"}, commandOf(old))
				delete(old, "command")
				delete(old, "args")
				for key, value := range old {
					if !cmp.Equal(entry[key], value) {
						t.Errorf("%s has the %s %v", name, key, entry[key])
					}
				}
			}
			if diff := cmp.Diff(want, commandOf(entry)); diff != "" || !strings.Contains(printed, `"`+name+`" goes behind the gate`) {
				t.Errorf("%s\nafter printing %s", diff, printed)
			}
		}
		for _, name := range c.Left {
			e2etest.WantText(t, printed, `"`+name+`" is not gated: `)
			e2etest.WantText(t, said, `"`+name+`" is not gated: `)
			if diff := cmp.Diff(c.Entry(r, before, name), c.Entry(r, files[c.File], name)); diff != "" {
				t.Error(diff)
			}
		}
		if strings.Contains(printed+said, "s3cret") || strings.Count(files[c.File], "s3cret") != strings.Count(before, "s3cret") || len(files) != 2 {
			t.Errorf("said %s%s\nand left %v", printed, said, files)
		}
		if r.Succeed("connect", c.Name, "--gate", "--write"); !maps.Equal(homeFiles(r), files) {
			t.Errorf("a second run left %v", homeFiles(r))
		}
	})
}

func TestConnectGatesOnlyTheNamedServers(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	const file = ".claude.json"
	before := `{"mcpServers":{"a":{"command":"a"},"b":{"command":"b"},"c":{"command":"c"},
		"mine":{"command":"proceed-mcp","args":["gate","--allowed-tools","x","--","d"]}},"projects":{"/shop":{"mcpServers":{"e":{"command":"e"}}}}}`
	e2etest.PutInHome(r, file, before)
	for flags, cause := range map[string]string{
		"--gate a,typo": `no server "typo"`, "--gate proceed": `no server "proceed"`, "--gate=": `no server ""`, "a": "only after --gate",
		"--pass-read-only": "goes with --gate", "--follow": "go with --hook", "--no-guard": "go with --hook", "--remove --gate": "only with --write",
	} {
		if result := r.Run(strings.Fields("connect claude --write " + flags)...); result.Code != 2 || !strings.Contains(result.Stderr, cause) || homeFiles(r)[file] != before {
			t.Errorf("%s: %v", flags, result)
		}
	}
	count := func(gates, passing int) {
		t.Helper()
		if text := homeFiles(r)[file]; strings.Count(text, `"--label"`) != gates || strings.Count(text, "--pass-read-only") != passing {
			t.Fatal(text)
		}
	}
	r.Succeed("connect", "claude", "--gate", "a,e", "--pass-read-only", "--write")
	count(2, 2)
	r.Succeed("connect", "claude", "--write", "--gate=a,b")
	count(3, 1)
	r.Check(os.WriteFile(filepath.Join(r.Dir, ".mcp.json"), []byte(`{"mcpServers":{"team":{"command":"t"}}}`), 0o600))
	e2etest.WantText(t, r.Succeed("connect", "claude", "--gate", "--write"), `"mine" has a gate that was made or changed by hand`, `shared with the project`, `"team"`)
	count(4, 0)
	e2etest.WantText(t, r.Succeed("connect", "claude", "--remove", "--write"), `"mine" runs proceed-mcp, but`)
	wantHome(t, r, map[string]string{file: before})
}

func wantHome(t *testing.T, r *rigtest.Rig, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, homeFiles(r)); diff != "" {
		t.Error(diff)
	}
}

// startEntry starts a server as a client would: with its entry's variables, and those that it names, and no others.
func startEntry(r *rigtest.Rig, entry map[string]any, outside map[string]string) *rigtest.Client {
	command := commandOf(entry)
	server := r.Program(command[0], command[1:]...)
	server.Env = []string{}
	env, _ := entry["env"].(map[string]any)
	for name, value := range env {
		server.Env = append(server.Env, name+"="+value.(string))
	}
	inherited, _ := entry["env_vars"].([]any)
	for _, name := range inherited {
		if value, set := outside[name.(string)]; set {
			server.Env = append(server.Env, name.(string)+"="+value)
		}
	}
	return r.Connect(server, rig.ClientOptions{Protocol: rig.HandshakeProtocol})
}

func TestGatedEntriesReachTheirServers(t *testing.T) {
	t.Parallel()
	r, remote := rigtest.Paired(t), e2etest.StartRemoteNotes(t, mcp.StreamableHTTPOptions{})
	notes, codex := e2etest.NotesCommand("plain"), e2etest.SampleClient{Name: "codex", ServersKey: "mcp_servers"}
	config, err := toml.Marshal(map[string]any{"mcp_servers": map[string]any{
		"local":   map[string]any{"command": notes[0], "args": notes[1:], "env": map[string]string{"MINE": "kept"}},
		"literal": map[string]any{"url": remote.URL, "http_headers": map[string]string{"Authorization": "Bearer " + e2etest.TrackerToken, "X-Text": "${NOT} $${THIS}"}},
		"named":   map[string]any{"url": remote.URL, "bearer_token_env_var": "TOKEN", "env_http_headers": map[string]string{"X-Text": "TEXT", "X-Unset": "UNSET"}},
	}})
	r.Check(err)
	e2etest.PutInHome(r, ".codex/config.toml", string(config))
	r.Succeed("connect", "codex", "--gate", "--pass-read-only", "--write")
	start := func(name string) *rigtest.Client {
		return startEntry(r, codex.Entry(r, homeFiles(r)[".codex/config.toml"], name), map[string]string{"TOKEN": e2etest.TrackerToken, "TEXT": "from outside"})
	}

	local := start("local")
	e2etest.WantText(t, local.Call("echo", e2etest.NoteText{Text: "unasked"}).Text, "unasked")
	call := local.Begin("env.get", e2etest.NoteText{Text: "MINE"})
	card := r.Card("MINE")
	e2etest.WantText(t, card.Text, "local")
	r.Tap(card, "Approve")
	e2etest.WantText(t, call.Answer().Text, "kept")

	for name, text := range map[string]string{"literal": "${NOT} $${THIS}", "named": "from outside"} {
		call := start(name).Begin("write", e2etest.NoteText{Text: "note of " + name})
		r.Tap(r.Card("note of "+name), "Approve")
		e2etest.WantText(t, call.Answer().Text, "wrote note of "+name)
		seen := remote.Seen()
		if header := seen[len(seen)-1].Header; header.Get("X-Text") != text || header["X-Unset"] != nil {
			t.Errorf("%s sent %v", name, header)
		}
	}
	if result := r.Run("gate", "--label", "a", "--remote"); result.Code != 2 || !strings.Contains(result.Stderr, "PROCEED_GATE_URL") {
		t.Error(result)
	}
}

func TestAGatedServerWorksAfterThePrintedLogin(t *testing.T) {
	t.Parallel()
	r, remote := rigtest.Paired(t), e2etest.StartGuardedNotes(t, e2etest.GuardSettings{}, mcp.StreamableHTTPOptions{})
	cursor := e2etest.SampleClient{ServersKey: "mcpServers"}
	e2etest.PutInHome(r, ".cursor/mcp.json", `{"mcpServers":{"tracker":{"url":"`+remote.URL+`"}}}`)
	_, advice, _ := strings.Cut(r.Succeed("connect", "cursor", "--gate", "--pass-read-only", "--write"), "proceed-mcp login ")
	flags, _, _ := strings.Cut(advice, "\n")
	e2etest.SignIn(t, r, strings.Fields(flags)...)
	client := startEntry(r, cursor.Entry(r, homeFiles(r)[".cursor/mcp.json"], "tracker"), nil)
	e2etest.WantText(t, client.Call("echo", e2etest.NoteText{Text: "signed in"}).Text, "signed in")
}
