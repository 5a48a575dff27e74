package workspace

import (
	"os"
	"path"

	"proceed-mcp/state/mask"
)

// holdsNoSecret reports whether a file that decides what runs is safe to show. A CI workflow usually is,
// but .mcp.json may hold a token, and .git/config the password of a remote.
func (d *disk) holdsNoSecret(name string) bool {
	const maxBytes = 256 << 10
	if e := d.entry(name); !e.exists || e.folder {
		return path.Base(name) != ".git"
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return false
	}
	text, err := os.ReadFile(name)
	return err == nil && len(mask.Find(string(text))) == 0
}
