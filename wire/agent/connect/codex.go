package connect

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"proceed-mcp/wire/agent/hook"
	"proceed-mcp/wire/settings"
)

func codex(p places) client {
	folder := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(p.home, ".codex"))
	dialect := commonDialect(timeoutKey("tool_timeout_sec", time.Second, 5*time.Minute),
		"oauth", "oauth_resource", "scopes", "auth", "ema_auth", "http_headers_helper", "environment_id", "experimental_environment")
	dialect.headers, dialect.exactType, dialect.namesVariables = "http_headers", true, true
	return client{
		name: "codex", title: "Codex", folder: folder, program: "codex",
		restart: "Restart Codex.",

		serverFiles: []string{filepath.Join(folder, "config.toml")},
		format:      settings.TOML,
		serversKey:  "mcp_servers",
		addTools: func(s Setup) edit {
			return setTools(append(s.toolsCommand(),
				settings.Setting{Name: "tool_timeout_sec", Value: int64(callTimeout.Seconds())},
				// Otherwise the person has to be at the desk to let the agent ask them on the phone.
				settings.Setting{Name: "default_tools_approval_mode", Value: "approve", Suggested: true}), "mcp_servers")
		},
		dialect:     dialect,
		projectFile: p.inProject(".codex", "config.toml"),

		hookFile:  filepath.Join(folder, "hooks.json"),
		layout:    hookLayout{host: hook.Codex},
		obstacles: codexObstacles,
	}
}

func codexObstacles(search *obstacleSearch) {
	system := bySystem("/etc/codex", "/etc/codex", `C:\ProgramData\OpenAI\Codex`)
	files := settingsFiles(settings.TOML, search.serverFiles[0], search.projectFile,
		filepath.Join(system, "config.toml"), filepath.Join(system, "managed_config.toml"), filepath.Join(system, "requirements.toml"))
	for _, file := range files {
		layers := []settingsFile{file}
		if profile := settings.Text(file.root, "profile"); profile != "" {
			layers = append(layers, settingsFile{settings.TableAt(file.root, "profiles", profile), "the profile " + quote(profile) + " of " + file.path})
		}
		for _, layer := range layers {
			search.setting(NoHooks, layer, "features.hooks", false)
			search.setting(NoHooks, layer, "features.codex_hooks", false)
			search.setting(NoHooks, layer, "allow_managed_hooks_only", true)
			search.setting(NoPrompts, layer, "approval_policy", "never")
			search.setting(NoPrompts, layer, "approval_policy.granular.sandbox_approval", false)
			if settings.Text(layer.root, "approval_policy") != "untrusted" {
				search.setting(NoPrompts, layer, "sandbox_mode", "danger-full-access")
			}
		}
	}
	codexTrust(search, files[0])
}

// codexTrust reads what Codex keeps about each hook, under a key like /path/hooks.json:pre_tool_use:0:0.
func codexTrust(search *obstacleSearch, config settingsFile) {
	resolved, _ := filepath.EvalSymlinks(search.hookFile)
	hooks, _ := settings.Read(search.hookFile, settings.JSON)
	states, untrusted := settings.TableAt(config.root, "hooks", "state"), false
	for _, placed := range search.setup.placedHandlers(hooks, search.layout) {
		trusted := false
		for _, key := range states.Keys() {
			place, ours := strings.CutPrefix(key, search.hookFile)
			if !ours {
				place = strings.TrimPrefix(key, resolved)
			}
			if !strings.EqualFold(strings.ReplaceAll(place, "_", ""), fmt.Sprintf(":%s:%d:%d", placed.event, placed.groupAt, placed.handlerAt)) {
				continue
			}
			if trusted = trusted || states.Table(key).Has("trusted_hash"); states.Table(key).Value("enabled") == false {
				search.report(NoHooks, "enabled = false under hooks.state."+quote(key)+" in "+config.path)
			}
		}
		untrusted = untrusted || !trusted
	}
	if untrusted && search.installed {
		search.add(Obstacle{Caution, "Codex skips the hooks until you trust them; do that in its /hooks"})
	}
}

func (s Setup) codexHooks() hookSet {
	set := hookSet{
		Promise: "Whatever Codex would prompt for now comes to you instead. To be prompted at the desk, send the bot /here (on Slack, without the slash).",
		Notes:   []string{"Trust the hooks when Codex offers to review them, or in /hooks. Until then Codex skips them."},
	}
	set.add(s.hookEntry(hook.Codex, "PermissionRequest", "", askFlags()...)).Handler.Status = "proceed-mcp: answer in the chat, or send /here to the bot to answer here"
	if s.Guard {
		set.add(s.hookEntry(hook.Codex, "PreToolUse", "", askFlags("--guard")...)).Handler.Status = waitsInChat
	}
	if follow := s.addSession(&set, hook.Codex, "Stop", "UserPromptSubmit", "Interrupt", "SessionEnd"); hook.CodexHoldsDesk {
		follow.Status = hook.TakeOverHint
	} else {
		follow.Async = true
	}
	return set
}
