package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestPisPathsAreReadAsPiReadsThem(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	for path, asks := range map[string]bool{"notes.txt": false, "@.git/hooks/pre-push": true, "@~/.pi/agent/extensions/proceed.js": true} {
		event := e2etest.InShop(r, e2etest.HookEvent("tool_call", "write", fmt.Sprintf(`{"path":%q,"content":""}`, path)))
		hook := e2etest.StartHook(r, event, "pi", "--guard")
		if asks {
			r.Tap(r.Card(filepath.Base(path)), "Reject")
		}
		if verdict := r.Wait(hook).Stdout; strings.Contains(verdict, `"deny"`) != asks {
			t.Errorf("a write of %s gave %q", path, verdict)
		}
	}
}

func TestConnectGivesPiItsExtensionAndNothingElse(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	extension := filepath.Join(r.Home, ".pi", "agent", "extensions", "proceed.js")
	e2etest.WantText(t, r.Succeed("connect", "pi", "--write"), extension, "the guard asks")
	if result := r.Run("connect", "pi", "--gate"); result.Code != 2 {
		t.Error(result)
	}
	r.Succeed("connect", "pi", "--remove", "--write")
	if _, err := os.Stat(extension); err == nil {
		t.Error("the extension stays")
	}
}
