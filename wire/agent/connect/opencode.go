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
)

func opencode(p places) client {
	folder := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(p.home, ".config")), "opencode")
	return client{
		name: "opencode", title: "OpenCode", folder: folder, program: "opencode",
		restart: "Restart OpenCode.",

		serverFiles: opencodeFiles(folder),
		format:      parseJSON,
		// V1 keeps servers under mcp, and V2 under mcp.servers.
		serversKey: "mcp",
		otherLists: func(table) []serverList { return []serverList{{"mcp", "servers"}} },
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
	milliseconds := cmp.Or(numberOf(s.entry, "timeout"), numberOf(s.entry.table("timeout"), "execution"),
		numberOf(tableAt(s.root, "mcp", "timeout"), "execution"), numberOf(s.root.table("experimental"), "mcp_timeout"))
	if milliseconds <= 0 && len(s.list) == 1 {
		return time.Minute
	}
	return time.Duration(milliseconds) * time.Millisecond
}

// opencodeTools sets our entry in one shape, and takes over the entry in the other.
func (s Setup) opencodeTools(root table, notes *notes) error {
	start := []setting{{name: "type", value: "local"}, {name: "command", value: append([]string{s.Program}, s.arguments("mcp")...)}}
	// In code mode a model reaches tools only through scripts. V2's own timeout is 12 hours.
	entry, path, other := slices.Concat(start, []setting{{name: "codemode", value: false}}), []string{"mcp", "servers"}, root.table("mcp")
	keys := other.keys()
	v1 := s.V1 || !slices.Contains(keys, "servers") && slices.ContainsFunc(keys, func(name string) bool { return name != "timeout" })
	if v1 {
		entry, path, other = slices.Concat(start, []setting{{name: "enabled", value: true}, timeoutMillis()}), []string{"mcp"}, other.table("servers")
	}
	if stale := other.table(hook.ServerName); other.has(hook.ServerName) {
		if addressKey(stale) != "" {
			return errRemote
		}
		for _, name := range stale.keys() {
			if ofOneShape := []string{"enabled", "disabled", "timeout", "codemode"}; !slices.Contains(ofOneShape, name) {
				entry = append(entry, setting{name: name, value: stale.value(name), suggested: true})
			}
		}
		other.remove(hook.ServerName)
		if v1 && len(other.keys()) == 0 {
			root.table("mcp").remove("servers")
		}
		notes.add("Its " + hook.ServerName + " server moved over from the other version's shape. The backup has the old entry.")
	}
	return setTools(entry, path...)(root, notes)
}

// opencodeObstacles looks for a permission that asks, since by default OpenCode runs commands and edits without a prompt.
func opencodeObstacles(search *obstacleSearch) {
	search.variable(NoHooks, "OPENCODE_PURE")
	asks := strings.Contains(os.Getenv("OPENCODE_PERMISSION"), `"ask"`)
	for _, file := range settingsFiles(parseJSON, append([]string{search.projectFile}, search.serverFiles...)...) {
		asks = asks || strings.Contains(string(file.root.spelling("permission")+file.root.spelling("permissions")), `"ask"`)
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
