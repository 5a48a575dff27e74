//go:build interop && linux

package interop_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"proceed-mcp/cmd/e2e/e2etest"
)

// getsUnsavedWorkBack opens a new session, in the agent's most permissive mode, on work that git does not have.
func (d *desk) getsUnsavedWorkBack(shell shellCall, reopen func()) {
	unsaved := map[string]string{"drafts/plan.txt": "the only copy\n", "app.txt": "hours of work\n"}
	destroy := []toolCall{shell("rm -r drafts"), shell("git checkout -- app.txt")}
	wantBack := func(want bool) {
		d.t.Helper()
		for name, text := range unsaved {
			if now, _ := os.ReadFile(filepath.Join(d.project, name)); (string(now) == text) != want {
				d.t.Errorf("%s holds %q", name, now)
			}
		}
	}
	d.step("Restore brings back a deleted folder and a discarded change", func() {
		d.put("shop/app.txt", "committed\n")
		d.git("add", "app.txt")
		d.git("commit", "-q", "-m", "Add the app")
		for name, text := range unsaved {
			d.put("shop/"+name, "%s", text)
		}
		reopen()
		d.leave(destroy...)
		d.finishTurn()
		wantBack(false)
		d.Tap(d.Card("It deleted"), "Restore")
		e2etest.MessageWith(d.Rig, "Restored 2 files")
		wantBack(true)
	})
	d.step("with the broker down, undo does so at the desk", func() {
		d.Stop(d.Broker())
		d.prompt(destroy...)
		d.until("the turn to end", func() bool {
			// A hook that asks about any change has lost its grants, and prompts.
			if strings.Contains(d.screen(), "Allow once") {
				d.press("Enter")
				time.Sleep(700 * time.Millisecond)
			}
			return strings.Contains(d.screen(), turnEnd(fmt.Sprintf("task-%d-please", d.turns)))
		})
		wantBack(false)
		for _, path := range []string{"drafts", "app.txt"} {
			undo := d.Command("undo", "last", path)
			undo.Dir = d.project
			if result := d.RunCommand(undo); result.Code != 0 {
				d.t.Error(result)
			}
		}
		wantBack(true)
		d.Restart()
	})
}
