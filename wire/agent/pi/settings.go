package pi

import (
	"cmp"
	_ "embed"
	"os"
	"path/filepath"

	"proceed-mcp/wire/agent/connect"
)

//go:embed extension.js
var extension string

func (Agent) Client(p connect.Places) connect.Client {
	folder := cmp.Or(expandPath(os.Getenv("PI_CODING_AGENT_DIR")), filepath.Join(p.Home, ".pi", "agent"))
	return connect.Client{
		Name: name, Title: "Pi", Folder: folder, Program: "pi",
		Restart: "Restart Pi, or type /reload in it.",

		HookFile: filepath.Join(folder, "extensions", "proceed.js"),
		Plugin:   extension,
		Hooks: func(set *connect.HookSet) {
			set.Promise = "Pi has no prompts of its own, so only the guard and your rules ask."
		},
		Obstacles: func(*connect.ObstacleSearch) {}, // Only its command line can switch extensions off.
	}
}
