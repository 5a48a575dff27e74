package connect_test

import (
	"os"
	"testing"

	"proceed-mcp/wire/agent/agents"
	"proceed-mcp/wire/agent/connect"
)

// TestMain hands the package's own tests the real clients, which they cannot import.
func TestMain(m *testing.M) {
	for _, known := range agents.All() {
		connect.Clients[known.Name()] = known.Client(connect.Places{})
	}
	os.Exit(m.Run())
}
