package connect

import (
	"cmp"
	_ "embed"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/agent/hook"
	"proceed-mcp/wire/settings"
)

func opencode(p places) client {
	folder := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(p.home, ".config")), "opencode")
	return client{
		name: "opencode", title: "OpenCode", folder: folder, program: "opencode",
		restart: "Restart OpenCode.",

		serverFiles: opencodeFiles(folder),
		format:      settings.JSON,
		// V1 keeps servers under mcp, and V2 under mcp.servers.
		serversKey: "mcp",
		otherLists: func(settings.Table) []serverList { return []serverList{{"mcp", "servers"}} },
		addTools:   func(s Setup) edit { return s.opencodeTools },
		dialect: dialect{commandList: true, env: "environment", headers: "headers", localType: "local", remoteType: "remote",
			ungatableKeys: []string{"oauth"}, timeout: opencodeTimeout},
		projectFile: existingFirst(p.inProject("opencode.json"), p.inProject("opencode.jsonc"))[0],

		hookFile:  filepath.Join(folder, "plugins", "proceed.js"),
		layout:    hookLayout{host: hook.OpenCode, plugin: true},
		obstacles: opencodeObstacles,
	}
}

// opencodeFiles starts with the one that wins, since OpenCode reads both.
func opencodeFiles(folder string) []string {
	plain, commented := filepath.Join(folder, "opencode.json"), filepath.Join(folder, "opencode.jsonc")
	if exists(commented) {
		return []string{commented, plain}
	}
	return []string{plain}
}

// opencodeTimeout does not count on progress, which older releases of V1 ignore. V2 waits for 12 hours.
func opencodeTimeout(s server) time.Duration {
	milliseconds := cmp.Or(settings.Number(s.entry, "timeout"), settings.Number(s.entry.Table("timeout"), "execution"),
		settings.Number(settings.TableAt(s.root, "mcp", "timeout"), "execution"), settings.Number(s.root.Table("experimental"), "mcp_timeout"))
	if milliseconds <= 0 && len(s.list) == 1 {
		return time.Minute
	}
	return time.Duration(milliseconds) * time.Millisecond
}

// opencodeTools sets our entry in one shape, and takes over the entry in the other.
func (s Setup) opencodeTools(root settings.Table, notes *notes) error {
	start := []settings.Setting{{Name: "type", Value: "local"}, {Name: "command", Value: append([]string{s.Program}, s.arguments("mcp")...)}}
	// In code mode a model reaches tools only through scripts. V2's own timeout is 12 hours.
	entry, path, other := slices.Concat(start, []settings.Setting{{Name: "codemode", Value: false}}), []string{"mcp", "servers"}, root.Table("mcp")
	keys := other.Keys()
	v1 := s.V1 || !slices.Contains(keys, "servers") && slices.ContainsFunc(keys, func(name string) bool { return name != "timeout" })
	if v1 {
		entry, path, other = slices.Concat(start, []settings.Setting{{Name: "enabled", Value: true}, timeoutMillis()}), []string{"mcp"}, other.Table("servers")
	}
	if stale := other.Table(hook.ServerName); other.Has(hook.ServerName) {
		if addressKey(stale) != "" {
			return errRemote
		}
		for _, name := range stale.Keys() {
			if ofOneShape := []string{"enabled", "disabled", "timeout", "codemode"}; !slices.Contains(ofOneShape, name) {
				entry = append(entry, settings.Setting{Name: name, Value: stale.Value(name), Suggested: true})
			}
		}
		other.Remove(hook.ServerName)
		if v1 && len(other.Keys()) == 0 {
			root.Table("mcp").Remove("servers")
		}
		notes.add("Its " + hook.ServerName + " server moved over from the other version's shape. The backup has the old entry.")
	}
	return setTools(entry, path...)(root, notes)
}

// opencodeObstacles looks for a permission that asks, since by default OpenCode runs commands and edits without a prompt.
func opencodeObstacles(search *obstacleSearch) {
	search.variable(NoHooks, "OPENCODE_PURE")
	asks := strings.Contains(os.Getenv("OPENCODE_PERMISSION"), `"ask"`)
	for _, file := range settingsFiles(settings.JSON, append([]string{search.projectFile}, search.serverFiles...)...) {
		asks = asks || strings.Contains(string(file.root.Raw("permission")+file.root.Raw("permissions")), `"ask"`)
	}
	if !asks {
		search.add(Obstacle{NoPrompts, `OpenCode runs commands and edits without a prompt, because no "permission" in ` + search.serverFiles[0] +
			` says "ask"; to get those prompts, add "permission": {"bash": "ask", "edit": "ask"}`})
	}
}

//go:embed opencode_plugin.js
var opencodePlugin string

func (s Setup) opencodeHooks() hookSet {
	var flags struct {
		Ask    []string `json:"ask"`
		Guard  []string `json:"guard,omitzero"`
		Follow []string `json:"follow,omitzero"`
	}
	if flags.Ask = askFlags(); s.Guard {
		flags.Guard = askFlags("--guard")
	}
	if s.Follow {
		flags.Follow = followFlags()
	}
	// A path that is not text has failed in the server's entry already.
	command, _ := json.Marshal(s.hookWords(hook.OpenCode), jsontext.SpaceAfterComma(true))
	options, _ := json.Marshal(flags, jsontext.SpaceAfterComma(true), jsontext.SpaceAfterColon(true))
	return hookSet{
		Plugin:  strings.NewReplacer("COMMAND", string(command), "OPTIONS", string(options)).Replace(opencodePlugin),
		Promise: "Whatever OpenCode prompts for now also comes to you; the first answer wins. It prompts for little until its permission setting says \"ask\".",
	}
}
