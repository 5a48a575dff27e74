package upkeep_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestTheStateFolderIsTheFlagThenTheVariableThenInTheHomeFolder(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	for _, test := range []struct {
		variable string
		args     []string
		want     string
	}{
		{"", nil, filepath.Join(r.Home, ".proceed-mcp")},
		{"~/from-variable", nil, filepath.Join(r.Home, "from-variable")},
		{"unused", []string{"--state-dir", "from-flag"}, filepath.Join(r.Dir, "from-flag")},
	} {
		cmd := r.Command(append([]string{"init"}, test.args...)...)
		cmd.Env = append(cmd.Env, "PROCEED_STATE_DIR="+test.variable)
		result := r.RunCommand(cmd)
		if _, err := os.Stat(filepath.Join(test.want, "config.json")); err != nil {
			t.Errorf("%v: %v", err, result)
		}
	}
}

func TestAHookThatCannotFindItsStateStillDenies(t *testing.T) {
	t.Parallel()
	event := `{"hook_event_name":"BeforeTool","tool_name":"run_shell_command","tool_input":{"command":"ls"}}`
	if result := rigtest.New(t).Feed(event, "hook", "gemini", "--state-dir", ""); result.Code != 0 || !strings.Contains(result.Stdout, `"decision":"deny"`) {
		t.Error(result)
	}
}
