package opencode

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proceed-mcp/wire/agent/connect"
	"proceed-mcp/wire/mcp/names"
	"proceed-mcp/wire/settings"
)

func (Agent) Client(p connect.Places) connect.Client {
	folder := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(p.Home, ".config")), "opencode")
	return connect.Client{
		Name: name, Title: "OpenCode", Folder: folder, Program: "opencode",
		Restart: "Restart OpenCode.",

		ServerFiles: serverFiles(folder),
		Format:      settings.JSON,
		// V1 keeps servers under mcp, and V2 under mcp.servers.
		ServersKey: "mcp",
		OtherLists: func(settings.Table) []connect.ServerList { return []connect.ServerList{{"mcp", "servers"}} },
		AddTools: func(s connect.Setup) connect.Edit {
			return func(root settings.Table, notes *connect.Notes) error { return addTools(s, root, notes) }
		},
		HasV1: true,
		Dialect: connect.Dialect{
			CommandList: true, Env: "environment", Headers: "headers", LocalType: "local", RemoteType: "remote",
			UngatableKeys: []string{"oauth"}, Timeout: serverTimeout,
		},
		ProjectFile: connect.ExistingFirst(p.InProject("opencode.json"), p.InProject("opencode.jsonc"))[0],

		HookFile:  filepath.Join(folder, "plugins", "proceed.js"),
		Hooks:     addHooks,
		Plugin:    plugin,
		Obstacles: findObstacles,
	}
}

// serverFiles starts with the one that wins, since OpenCode reads both.
func serverFiles(folder string) []string {
	plain, commented := filepath.Join(folder, "opencode.json"), filepath.Join(folder, "opencode.jsonc")
	if connect.Exists(commented) {
		return []string{commented, plain}
	}
	return []string{plain}
}

// serverTimeout does not count on progress, which older releases of V1 ignore. V2 waits for 12 hours.
func serverTimeout(s connect.Server) time.Duration {
	milliseconds := cmp.Or(settings.Number(s.Entry, "timeout"), settings.Number(s.Entry.Table("timeout"), "execution"),
		settings.Number(settings.TableAt(s.Root, "mcp", "timeout"), "execution"),
		settings.Number(s.Root.Table("experimental"), "mcp_timeout"))
	if milliseconds <= 0 && len(s.List) == 1 {
		return time.Minute
	}
	return time.Duration(milliseconds) * time.Millisecond
}

// addTools sets our entry in one shape, and takes over the entry in the other.
func addTools(s connect.Setup, root settings.Table, notes *connect.Notes) error {
	start := []settings.Setting{{Name: "type", Value: "local"},
		{Name: "command", Value: append([]string{s.Program}, s.Arguments("mcp")...)}}
	// In code mode a model reaches tools only through scripts. V2's own timeout is 12 hours.
	entry := slices.Concat(start, []settings.Setting{{Name: "codemode", Value: false}})
	path, other := []string{"mcp", "servers"}, root.Table("mcp")
	keys := other.Keys()
	isServer := func(name string) bool { return name != "timeout" }
	v1 := s.V1 || !slices.Contains(keys, "servers") && slices.ContainsFunc(keys, isServer)
	if v1 {
		entry = slices.Concat(start, []settings.Setting{{Name: "enabled", Value: true}, connect.TimeoutMillis()})
		path, other = []string{"mcp"}, other.Table("servers")
	}
	if stale := other.Table(names.Server); other.Has(names.Server) {
		if connect.AddressKey(stale) != "" {
			return connect.ErrRemoteNamesake
		}
		for _, name := range stale.Keys() {
			ofOneShape := []string{"enabled", "disabled", "timeout", "codemode"}
			if !slices.Contains(ofOneShape, name) {
				entry = append(entry, settings.Setting{Name: name, Value: stale.Value(name), Suggested: true})
			}
		}
		other.Remove(names.Server)
		if v1 && len(other.Keys()) == 0 {
			root.Table("mcp").Remove("servers")
		}
		notes.Add("Its " + names.Server +
			" server moved over from the other version's shape. The backup has the old entry.")
	}
	return connect.SetTools(entry, path...)(root, notes)
}

// findObstacles looks for a permission that asks, since by default OpenCode runs commands and edits without a prompt.
func findObstacles(search *connect.ObstacleSearch) {
	search.Variable(connect.NoHooks, "OPENCODE_PURE")
	asks := strings.Contains(os.Getenv("OPENCODE_PERMISSION"), `"ask"`)
	for _, file := range connect.SettingsFiles(settings.JSON,
		append([]string{search.ProjectFile}, search.ServerFiles...)...) {
		asks = asks || strings.Contains(string(file.Root.Raw("permission")+file.Root.Raw("permissions")), `"ask"`)
	}
	if !asks {
		const text = `OpenCode runs commands and edits without a prompt, because no "permission" in %s says "ask"; ` +
			`to get those prompts, add "permission": {"bash": "ask", "edit": "ask"}`
		search.Add(connect.NoPrompts, fmt.Sprintf(text, search.ServerFiles[0]))
	}
}

//go:embed plugin.js
var plugin string

func addHooks(set *connect.HookSet) {
	set.Promise = "Whatever OpenCode prompts for now also comes to you; the first answer wins. " +
		`It prompts for little until its permission setting says "ask".`
}
