package main

import (
	"os"
	"os/exec"
	"path/filepath"
)

// programPath prefers the name that was typed: package managers keep that link, and move its target at each upgrade.
func programPath() (string, error) {
	running, err := os.Executable()
	if err != nil {
		return "", err
	}
	typed, _ := exec.LookPath(os.Args[0])
	typedFile, _ := os.Stat(typed)
	runningFile, _ := os.Stat(running)
	if os.SameFile(typedFile, runningFile) {
		return filepath.Abs(typed)
	}
	return running, nil
}
