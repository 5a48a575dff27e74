package workspace

import (
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"proceed-mcp/state/policy/judge"
	"proceed-mcp/state/secretfile"
	"proceed-mcp/state/textfile"
)

// The limits of a search for secrets. What lies past one counts as a secret that any search would print.
const (
	maxWalked      = 50_000
	maxSecrets     = 1000
	maxSecretBytes = 1 << 20
)

// dependencyFolders are folders of other people's code, where a search for secrets would be slow and find test keys.
var dependencyFolders = []string{".git", "node_modules", "vendor", "target", "deps", "_build", ".venv", "venv"}

// Secrets implements judge.Disk.
func (d *disk) Secrets(top string) []judge.Secret {
	secrets, known := d.secrets[top]
	if known || d.guardEntries != nil {
		return secrets
	}
	var names []string
	level := []string{top}
	for len(level) > 0 && d.walked+len(level) <= maxWalked && len(names) <= maxSecrets {
		d.walked += len(level)
		found := d.listInParallel(level)
		names, level = append(names, found.secrets...), found.folders
	}
	if len(level) > 0 || len(names) > maxSecrets {
		names, secrets = nil, []judge.Secret{{Unread: true}}
	}
	for _, name := range names {
		if secret := readSecret(top, name); !strings.HasSuffix(name, gitConfig) || hasPasswordLine(secret.Text) {
			secrets = append(secrets, secret)
		}
	}
	d.secrets[top] = secrets
	return secrets
}

// gitConfig holds a secret only where a remote's address has a password.
const gitConfig = "/.git/config"

func hasPasswordLine(text string) bool {
	return slices.ContainsFunc(strings.Fields(text), hasPassword) ||
		strings.Contains(strings.ToLower(text), "authorization")
}

func readSecret(top, name string) judge.Secret {
	text := textfile.ReadStart(name, maxSecretBytes)
	return judge.Secret{
		Name: path.Base(name), Text: text, Unread: len(text) == maxSecretBytes,
		Hidden: strings.Contains(name[len(top):], "/."),
	}
}

// listing is what some folders hold, by path.
type listing struct{ folders, secrets []string }

func (d *disk) listInParallel(folders []string) (all listing) {
	workers := min(runtime.GOMAXPROCS(0), len(folders))
	parts := make([]listing, workers)
	var group sync.WaitGroup
	for worker := range parts {
		group.Go(func() {
			for i := worker; i < len(folders); i += workers {
				d.list(folders[i], &parts[worker])
			}
		})
	}
	group.Wait()
	for _, part := range parts {
		all.folders, all.secrets = append(all.folders, part.folders...), append(all.secrets, part.secrets...)
	}
	return all
}

func (d *disk) list(folder string, found *listing) {
	entries, _ := os.ReadDir(folder) // A search cannot read what this cannot.
	_, inState := below(d.realState, folder)
	// Only below a folder such as .aws can a file be secret by more than its name.
	hidden := strings.Contains(folder, "/.")
	for _, e := range entries {
		switch name := e.Name(); {
		case e.IsDir() && name == ".git":
			found.secrets = append(found.secrets, folder+gitConfig)
		case e.IsDir() && !slices.Contains(dependencyFolders, strings.ToLower(name)):
			found.folders = append(found.folders, folder+"/"+name)
		case !e.Type().IsRegular():
		case inState, secretfile.HasSecretName(name), hidden && isSecret(folder+"/"+name):
			found.secrets = append(found.secrets, folder+"/"+name)
		}
	}
}
