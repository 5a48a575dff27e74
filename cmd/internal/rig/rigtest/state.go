package rigtest

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"proceed-mcp/state/approval"
)

// Requests is the whole history, from `status --json`.
func (r *Rig) Requests() []approval.View {
	r.tb.Helper()
	var status struct {
		Requests []approval.View `json:"requests"`
	}
	r.Check(json.Unmarshal([]byte(r.Succeed("status", "--json")), &status))
	return status.Requests
}

// Files maps the path of each file in the state folder to its contents. It leaves out the lock, which Windows
// does not let another process read.
func (r *Rig) Files() map[string]string {
	r.tb.Helper()
	files := map[string]string{}
	r.Check(filepath.WalkDir(r.StateDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == "broker.lock" {
			return err
		}
		content, err := os.ReadFile(path)
		files[path] = string(content)
		return err
	}))
	return files
}
