package cli

import (
	"fmt"
	"runtime/debug"
)

// release is the number that `just release` gives its builds.
const release = "0.3.0"

// version is empty unless this is a release build.
var version string

// fullVersion is the bare number in a release build. Any other build says so, and names its commit if Go recorded one.
func fullVersion() string {
	if version != "" {
		return version
	}
	var commit, modified string
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch {
			case setting.Key == "vcs.revision":
				commit = fmt.Sprintf(".%.7s", setting.Value)
			case setting.Key == "vcs.modified" && setting.Value == "true":
				modified = ".modified"
			}
		}
	}
	return release + "+dev" + commit + modified
}
