package codex

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/agent/connect"
	"proceed-mcp/wire/settings"
)

func (Agent) Client(p connect.Places) connect.Client {
	folder := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(p.Home, ".codex"))
	dialect := connect.CommonDialect(connect.TimeoutKey("tool_timeout_sec", time.Second, 5*time.Minute),
		"oauth", "oauth_resource", "scopes", "auth", "ema_auth", "http_headers_helper", "environment_id",
		"experimental_environment")
	dialect.Headers, dialect.ExactType = "http_headers", true
	dialect.Variables = &connect.VariableKeys{Bearer: "bearer_token_env_var", Headers: "env_http_headers",
		Inherited: "env_vars"}
	return connect.Client{
		Name: name, Title: "Codex", Folder: folder, Program: "codex",
		Restart: "Restart Codex.",

		ServerFiles: []string{filepath.Join(folder, "config.toml")},
		Format:      settings.TOML,
		ServersKey:  "mcp_servers",
		AddTools: func(s connect.Setup) connect.Edit {
			return connect.SetTools(append(s.ToolsCommand(),
				settings.Setting{Name: "tool_timeout_sec", Value: int64(connect.CallTimeout.Seconds())},
				// Otherwise the person has to be at the desk to let the agent ask them on the phone.
				settings.Setting{Name: "default_tools_approval_mode", Value: "approve", Suggested: true}),
				"mcp_servers")
		},
		Dialect:     dialect,
		ProjectFile: p.InProject(".codex", "config.toml"),

		HookFile:  filepath.Join(folder, "hooks.json"),
		Hooks:     addHooks,
		Obstacles: findObstacles,
	}
}

func findObstacles(search *connect.ObstacleSearch) {
	system := connect.BySystem("/etc/codex", "/etc/codex", `C:\ProgramData\OpenAI\Codex`)
	files := connect.SettingsFiles(settings.TOML, search.ServerFiles[0], search.ProjectFile,
		filepath.Join(system, "config.toml"), filepath.Join(system, "managed_config.toml"),
		filepath.Join(system, "requirements.toml"))
	for _, file := range files {
		layers := []connect.SettingsFile{file}
		if profile := settings.Text(file.Root, "profile"); profile != "" {
			path := "the profile " + connect.Quote(profile) + " of " + file.Path
			root := settings.TableAt(file.Root, "profiles", profile)
			layers = append(layers, connect.SettingsFile{Root: root, Path: path})
		}
		for _, layer := range layers {
			search.Setting(connect.NoHooks, layer, "features.hooks", false)
			search.Setting(connect.NoHooks, layer, "features.codex_hooks", false)
			search.Setting(connect.NoHooks, layer, "allow_managed_hooks_only", true)
			search.Setting(connect.NoPrompts, layer, "approval_policy", "never")
			search.Setting(connect.NoPrompts, layer, "approval_policy.granular.sandbox_approval", false)
			if settings.Text(layer.Root, "approval_policy") != "untrusted" {
				search.Setting(connect.NoPrompts, layer, "sandbox_mode", "danger-full-access")
			}
		}
	}
	checkTrust(search, files[0])
}

// checkTrust reads what Codex keeps about each hook, under a key like /path/hooks.json:pre_tool_use:0:0.
func checkTrust(search *connect.ObstacleSearch, config connect.SettingsFile) {
	resolved, _ := filepath.EvalSymlinks(search.HookFile)
	states, untrusted := settings.TableAt(config.Root, "hooks", "state"), false
	for _, placed := range search.Positions() {
		wanted := fmt.Sprintf(":%s:%d:%d", placed.Event, placed.Group, placed.Handler)
		trusted := false
		for _, key := range states.Keys() {
			place, ours := strings.CutPrefix(key, search.HookFile)
			if !ours {
				place = strings.TrimPrefix(key, resolved)
			}
			if !strings.EqualFold(strings.ReplaceAll(place, "_", ""), wanted) {
				continue
			}
			trusted = trusted || states.Table(key).Has("trusted_hash")
			if states.Table(key).Value("enabled") == false {
				search.Report(connect.NoHooks, "enabled = false under hooks.state."+connect.Quote(key)+" in "+
					config.Path)
			}
		}
		untrusted = untrusted || !trusted
	}
	if untrusted && search.Installed {
		search.Add(connect.Caution, "Codex skips the hooks until you trust them; do that in its /hooks")
	}
}

func addHooks(set *connect.HookSet) {
	set.Promise = "Whatever Codex would prompt for now comes to you instead. To be prompted at the desk, send the " +
		"bot /here (on Slack, without the slash)."
	set.Notes = []string{"Trust the hooks when Codex offers to review them, or in /hooks. Until then Codex skips them."}
	set.Ask("PermissionRequest", "").Status = "proceed-mcp: answer in the chat, or send /here to the bot to answer here"
	if set.Guard {
		guard := set.Ask("PreToolUse", "", "--guard")
		guard.Status = connect.WaitsInChat
		guard.BlockOnFailure()
	}
	set.Watch("UserPromptSubmit").Async = true
	follow := set.AddSession("Stop", "UserPromptSubmit", "Interrupt", "SessionEnd")
	if holdsDesk {
		follow.Status = agent.TakeOverHint
	} else {
		follow.Async = true
	}
}
