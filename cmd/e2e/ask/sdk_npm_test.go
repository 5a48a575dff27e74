//go:build npm

package ask_test

import (
	"testing"

	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestTheTypeScriptSDKCompletesTheRoundTrip(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	client := r.Launch(r.Program("node", rigtest.NPM(t, "roundtrip.mjs"), r.Binary, "mcp"))
	r.Tap(r.Card("Please approve"), "Approve")
	r.Tap(r.Card("Please reject"), "Reject")
	r.Respond(r.Card("Please respond"), "Use the staging cluster")
	if got := r.Wait(client); got.Code != 0 || got.Stdout != "round trip complete\n" {
		t.Errorf("got %v", got)
	}
}
