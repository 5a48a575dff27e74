// Package e2etest holds what the end-to-end tests of several areas share: servers to gate, agents' events and checks.
package e2etest

import (
	"os"
	"testing"

	"proceed-mcp/cmd/internal/rig/rigtest"
)

// Main runs an area's tests, or else the server that notesCommand starts.
func Main(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "as-server" {
		serveNotes()
	}
	os.Exit(rigtest.Main(m))
}
