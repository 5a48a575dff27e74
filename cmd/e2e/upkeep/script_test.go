package upkeep_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// TestScripts runs the transcripts in testdata/script. Each has a free $PORT, a fake Telegram that accepts $TOKEN,
// and no state yet in the folder "state". `exits N args...` runs proceed-mcp and wants that exit code.
func TestScripts(t *testing.T) {
	t.Parallel()
	binary := rigtest.Binary(t)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			r, err := rig.New(binary, telegramtest.Config{})
			if err != nil {
				return err
			}
			env.Defer(func() { _ = r.Close() })
			env.Setenv("PROCEED_STATE_DIR", filepath.Join(env.WorkDir, "state"))
			env.Setenv("PORT", strconv.Itoa(r.Port))
			env.Setenv("TOKEN", r.Token)
			env.Setenv(rig.APIURLVariable, r.Fake.URL)
			env.Setenv("GORACE", "halt_on_error=1 atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code, err := 0, ts.Exec(binary, args[1:]...)
				if exit, ok := errors.AsType[*exec.ExitError](err); ok {
					code, err = exit.ExitCode(), nil
				}
				ts.Check(err)
				if strconv.Itoa(code) != args[0] {
					ts.Fatalf("exit %d, want %s", code, args[0])
				}
			},
			// Unlike cp, it keeps the mode of the file that it writes, and makes a private one.
			"save": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(ts.ReadFile(args[0])), 0o600))
			},
		},
	})
}
