package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
)

// stateDir is the absolute path of the state folder. Commands take it as an argument of Run.
type stateDir string

// locateState expands a leading ~ itself, since no shell does in a client's configuration.
func locateState(flag *string) (stateDir, error) {
	const notFound = "cannot find the state folder, because %v; give --state-dir in full"
	path := cmp.Or(os.Getenv("PROCEED_STATE_DIR"), "~/"+home.DefaultDirName)
	if flag != nil {
		path = *flag
	}
	if path == "" {
		return "", fault.New(fault.InvalidArgument, "--state-dir is empty; name a folder, or leave the flag out")
	}
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		userHome, err := os.UserHomeDir()
		if err != nil {
			return "", fault.New(fault.InvalidArgument, notFound, err)
		}
		path = userHome + rest
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", fault.New(fault.InvalidArgument, notFound, err)
	}
	return stateDir(path), nil
}
