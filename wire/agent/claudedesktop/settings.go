package claudedesktop

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"proceed-mcp/wire/agent/connect"
	"proceed-mcp/wire/settings"
)

func (Agent) Client(p connect.Places) connect.Client {
	files := serverFiles(p)
	return connect.Client{
		Name: name, Title: "Claude Desktop", Folder: filepath.Dir(files[0]), Desktop: true,
		Restart: "Quit Claude Desktop and open it again.",

		ServerFiles: files[:1],
		UnreadFiles: files[1:],
		Format:      settings.JSON,
		ServersKey:  "mcpServers",
		AddTools: func(s connect.Setup) connect.Edit {
			return connect.SetTools(s.ToolsCommand(connect.MaxWait(time.Minute)...), "mcpServers")
		},
		Dialect: connect.CommonDialect(connect.FixedTimeout(time.Minute)),
	}
}

// serverFiles starts with the file that the application reads. Windows gives an MSIX package a private AppData,
// and falls back to the shared one for a file that is not there.
// So a new private file would hide an existing shared one.
func serverFiles(p connect.Places) (files []string) {
	const name = "claude_desktop_config.json"
	if local := os.Getenv("LOCALAPPDATA"); local != "" {
		packages, _ := os.ReadDir(filepath.Join(local, "Packages")) // Without the folder, there is no such install.
		for _, entry := range packages {
			if strings.HasPrefix(entry.Name(), "Claude_") {
				files = append(files, filepath.Join(local, "Packages", entry.Name(), "LocalCache", "Roaming", "Claude",
					name))
			}
		}
	}
	return connect.ExistingFirst(append(files, filepath.Join(p.Apps, "Claude", name))...)
}
