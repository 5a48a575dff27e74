package main

import (
	"os"
	"path/filepath"
	"testing"

	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestConnectNeedsOnlyItsOwnOwnersCredential(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	r.Succeed("owner", "add", "laptop")
	r.Succeed("owner", "add", "ci")
	r.Check(os.Remove(filepath.Join(r.StateDir, "credentials", "owner.ci.token")))
	wantText(t, r.Succeed("connect", "claude", "--owner", "laptop"), `"laptop"`)
	wantOneDiagnostic(t, r.Run("connect", "claude", "--owner", "ci"), 4, "owner.ci.token is missing")
}
