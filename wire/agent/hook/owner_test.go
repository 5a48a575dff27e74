package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/agent/claude"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/workspace"
)

// brokerOfCI is the link of the owner "ci".
type brokerOfCI struct{ askingBroker }

func (brokerOfCI) Owner() string { return "ci" }

func TestTheGuardLooksUpTheOwnerOnlyForARuleThatNamesOne(t *testing.T) {
	t.Parallel()
	for rule, want := range map[string]struct{ connects, denies bool }{
		`{"command": "make", "then": "deny"}`:                        {false, false},
		`{"command": "git status", "owner": "work", "then": "deny"}`: {true, false},
		`{"command": "git status", "owner": "ci", "then": "deny"}`:   {true, true},
	} {
		stateDir := t.TempDir()
		if err := os.WriteFile(filepath.Join(stateDir, workspace.RulesFile), []byte(`{"rules": [`+rule+`]}`), 0o600); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		connected := false
		err := Hook{
			Host: claude.Agent{}, Guard: true, StateDir: stateDir, Checkin: offline(stateDir), Deadline: time.Now().Add(time.Hour),
			Streams: agent.Streams{In: strings.NewReader(call(t.TempDir(), "Bash", `{"command":"git status"}`)), Out: &out},
			Connect: func() (Broker, error) {
				connected = true
				return brokerOfCI{askingBroker{ask: func(link.Prompt) (approval.View, error) { return approval.View{}, nil }}}, nil
			},
		}.Answer(t.Context())
		if err != nil || connected != want.connects || strings.Contains(out.String(), `"deny"`) != want.denies {
			t.Errorf("%s: connected: %t, printed %q, %v", rule, connected, out.String(), err)
		}
	}
}
