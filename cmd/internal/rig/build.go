package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
)

// BinaryVariable names a binary to use instead of building one, such as a release or a build for Wine.
const BinaryVariable = "PROCEED_TEST_BINARY"

// Build compiles proceed-mcp into dir and returns its path. The working directory must be inside the module.
// The race detector is on if it is on in the caller.
func Build(ctx context.Context, dir string) (string, error) {
	if given := os.Getenv(BinaryVariable); given != "" {
		return filepath.Abs(given)
	}
	path := filepath.Join(dir, "proceed-mcp")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	// Leaving out the debug tables halves the time that linking takes.
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path)
	if info, ok := debug.ReadBuildInfo(); ok &&
		slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		cmd.Args = append(cmd.Args, "-race")
	}
	cmd.Args = append(cmd.Args, "proceed-mcp/cmd/proceed-mcp")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building proceed-mcp: %w\n%s", err, output)
	}
	return path, nil
}
