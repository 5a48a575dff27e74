package rigtest

import (
	"os"
	"path/filepath"
	"testing"
)

// NPM is the absolute path of a file under .ci/npm, such as a script or "node_modules/.bin/mcp-server-filesystem".
// It is for tests under cmd/e2e behind the npm build tag.
func NPM(tb testing.TB, name string) string {
	tb.Helper()
	root := must(filepath.Abs(filepath.Join("..", "..", "..", ".ci", "npm")))(tb)
	if _, err := os.Stat(filepath.Join(root, "node_modules")); err != nil {
		tb.Fatalf("%v; run npm ci --prefix .ci/npm", err)
	}
	return filepath.Join(root, filepath.FromSlash(name))
}
