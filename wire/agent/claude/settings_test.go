package claude

import (
	"slices"
	"testing"

	"proceed-mcp/wire/agent/connect"
)

func TestTheEntryOnWindowsSuitsEitherShell(t *testing.T) {
	t.Parallel()
	onWindows := func(words ...string) connect.Handler {
		run := connect.Handler{Command: connect.CommandLine(words, true)}
		adaptHandler(&run, words)
		return run
	}
	plain := onWindows("C:/bin/proceed-mcp.exe", "hook", "C:/My State")
	if plain.Command != "C:/bin/proceed-mcp.exe hook 'C:/My State'" || plain.Args != nil {
		t.Errorf("%+v", plain)
	}
	for _, words := range [][]string{{"C:/Program Files/proceed-mcp.exe", "hook"}, {"C:/bin/proceed-mcp.exe", "C:/O'Neil"}} {
		if run := onWindows(words...); run.Command != words[0] || !slices.Equal(run.Args, words[1:]) {
			t.Errorf("%+v", run)
		}
	}
}
