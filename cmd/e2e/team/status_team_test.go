package team_test

import (
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
)

func TestStatusNamesWhoDecidedInATeam(t *testing.T) {
	t.Parallel()
	r := newTeam(t, "ana")
	for action, answer := range map[string]string{"Deploy": "Approve", "Drop": "Reject"} {
		ask := r.Start("ask", action, "--approvals", "2")
		r.answer("me", action, "Approve")
		r.answer("ana", action, answer)
		r.Wait(ask)
	}
	text := r.Succeed("status")
	for _, want := range []string{"approved by me, ana, ", "rejected by ana, "} {
		e2etest.WantText(t, text, want)
	}
}
