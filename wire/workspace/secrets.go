package workspace

import (
	"os"
	"slices"
	"strings"

	"proceed-mcp/state/policy/judge"
)

// dependencyFolders are folders of other people's code, where a search for secrets would be slow and find test keys.
var dependencyFolders = []string{".git", "node_modules", "vendor", "target", "deps", "_build", ".venv", "venv"}

// Secrets implements judge.Disk. It looks through the nearest folders first, and stops at a limit.
func (d *disk) Secrets(top string) []judge.Secret {
	const maxWalked, maxSecrets, maxSecretBytes = 2000, 100, 64 << 10
	secrets, known := d.secrets[top]
	if known || d.guardEntries != nil {
		return secrets
	}
	for queue := []string{top}; len(queue) > 0 && len(secrets) < maxSecrets; queue = queue[1:] {
		if d.walked++; d.walked > maxWalked && queue[0] != top {
			break
		}
		entries, _ := os.ReadDir(queue[0]) // A search cannot read what this cannot.
		_, inState := below(d.realState, queue[0])
		for _, e := range entries {
			name, lower := queue[0]+"/"+e.Name(), strings.ToLower(e.Name())
			switch {
			case e.IsDir() && !slices.Contains(dependencyFolders, lower):
				queue = append(queue, name)
			case e.Type().IsRegular() && (inState || isSecret(name)):
				secrets = append(secrets, judge.Secret{Name: e.Name(), Text: readStart(name, maxSecretBytes), Hidden: strings.Contains(name[len(top):], "/.")})
			}
		}
	}
	d.secrets[top] = secrets
	return secrets
}
