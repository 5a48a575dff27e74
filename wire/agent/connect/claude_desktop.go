package connect

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proceed-mcp/wire/settings"
)

func claudeDesktop(p places) client {
	files := claudeDesktopFiles(p)
	return client{
		name: "claude-desktop", title: "Claude Desktop", folder: filepath.Dir(files[0]),
		restart: "Quit Claude Desktop and open it again.",

		serverFiles: files[:1],
		unreadFiles: files[1:],
		format:      settings.JSON,
		serversKey:  "mcpServers",
		addTools:    func(s Setup) edit { return setTools(s.toolsCommand(maxWait(time.Minute)...), "mcpServers") },
		dialect:     commonDialect(fixedTimeout(time.Minute)),
	}
}

// claudeDesktopFiles starts with the file that the application reads. Windows gives an MSIX package a private AppData,
// and falls back to the shared one for a file that is not there. So a new private file would hide an existing shared one.
func claudeDesktopFiles(p places) (files []string) {
	const name = "claude_desktop_config.json"
	if local := os.Getenv("LOCALAPPDATA"); local != "" {
		packages, _ := os.ReadDir(filepath.Join(local, "Packages")) // Without the folder, there is no such install.
		for _, entry := range packages {
			if strings.HasPrefix(entry.Name(), "Claude_") {
				files = append(files, filepath.Join(local, "Packages", entry.Name(), "LocalCache", "Roaming", "Claude", name))
			}
		}
	}
	return existingFirst(append(files, filepath.Join(p.apps, "Claude", name))...)
}

// existingFirst moves the first file that exists to the front.
func existingFirst(files ...string) []string {
	at := max(0, slices.IndexFunc(files, exists))
	return slices.Concat(files[at:], files[:at])
}
