package hook_test

import (
	"fmt"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestAReplyIsDeliveredOnceWhenTheBrokerIsKilledJustAfterIt(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	for round := range 12 {
		done := fmt.Sprintf("Done with part %d.", round)
		hook := finishTurn(r, "claude", "session-0001", done)
		reply := r.Fake.Person.Reply(e2etest.MessageWith(r, done), "go on")
		// Each of these moments is a little later on the reply's way.
		switch round % 3 {
		case 1:
			r.Handled(reply)
		case 2:
			r.Succeed("--version")
		}
		r.Broker().Kill()
		r.Restart()
		if result := r.Wait(hook); strings.Count(result.Stderr, "] go on") != 1 {
			t.Fatalf("round %d: %v", round, result)
		}
		r.Handled(reply)
	}
}

func TestHereOutlivesARestart(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	r.Say("/here")
	r.Broker().Kill()
	r.Restart()
	wantSilence(t, r.Feed(e2etest.HookPoints()["codex request"].Event, "hook", "codex"))
	r.Fake.Person.Say("/status")
	e2etest.MessageWith(r, "/here is on")
	r.Fake.Person.Say("/away")
	e2etest.AwaitStatus(r, `"here":false`, true)
	r.Restart()
	e2etest.StartHook(r, e2etest.HookPoints()["codex request"].Event, "codex")
	r.Card("make")
}
