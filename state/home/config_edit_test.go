package home_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proceed-mcp/state/home"
)

func TestEditingTheOwnersKeepsComments(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "state")
	path := filepath.Join(dir, home.ConfigName)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(home.Init(dir, 43189))
	must(os.WriteFile(path, []byte("\uFEFF{\r\n"+`
		"schema_version": 2, "telegram": {"token_env": "PROCEED_TELEGRAM_BOT_TOKEN"},
		"broker": {"port": 43189}, // the tunnel forwards this
		"owners": [
			// Ana's laptop
			{"owner_id": "laptop", "label": "Laptop"},
			{"owner_id": "old", "label": "Old"},
		],
	} // the end`), 0o600))
	state, err := home.Open(dir)
	must(err)
	must(state.AddOwner("ci", ""))
	must(state.RemoveOwner("old"))
	ids, err := state.OwnerIDs()
	must(err)
	text, err := os.ReadFile(path)
	must(err)
	if !slices.Equal(ids, []string{"laptop", "ci"}) || strings.Count(string(text), "// ") != 3 {
		t.Errorf("the owners are %v, in:\n%s", ids, text)
	}
}
