// Package program finds the file that this process runs.
package program

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Path prefers the name that was typed: package managers keep that link, and move its target at each upgrade.
func Path() (string, error) {
	if typed, _ := exec.LookPath(os.Args[0]); IsAt(typed) {
		return filepath.Abs(typed)
	}
	return os.Executable()
}

// IsAt reports whether path is the running program, or a link to it.
func IsAt(path string) bool {
	running, _ := os.Executable()
	runningFile, _ := os.Stat(running)
	file, _ := os.Stat(path)
	return os.SameFile(runningFile, file)
}
