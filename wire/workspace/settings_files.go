package workspace

import (
	"os"
	"path"
	"slices"
	"strings"

	"proceed-mcp/state/mask"
	"proceed-mcp/state/policy"
)

// isReadable reports whether a protected file is safe to show. A CI workflow or a skill usually is,
// but .mcp.json may hold a token, and .git/config the password of a remote.
func (d *disk) isReadable(place policy.Place, protected protection) bool {
	switch {
	case protected == unprotected, protected == asSecret, !place.Inside && !d.inAgentFolder(place.Path):
		return false
	case place.Folder || !place.Exists:
		// Only a search within the project is checked for what it would print.
		return place.Inside && path.Base(place.Path) != ".git" || protected == fromChange
	}
	return protected == fromChange || holdsNoSecret(place.Path)
}

func (d *disk) inAgentFolder(name string) bool {
	inHome, isInHome := below(d.realHome, name)
	top, _, _ := strings.Cut(inHome, "/")
	return isInHome && slices.Contains(settingsFolders, top)
}

func holdsNoSecret(name string) bool {
	const maxBytes = 256 << 10
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return false
	}
	text, err := os.ReadFile(name)
	return err == nil && len(mask.Find(string(text))) == 0
}
