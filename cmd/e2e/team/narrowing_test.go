package team_test

import (
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// forge taps a button of somebody else's card in the person's own chat.
func (r *teamRig) forge(name string, card telegramtest.Message, label string) {
	button, _ := card.Button(label)
	r.Handled(r.users[name].TapData(telegramtest.Message{ID: card.ID, ChatID: r.users[name].ID}, button.Data))
}

func TestACallerLeavesTheAuthorOutOfARulesApprovers(t *testing.T) {
	t.Parallel()
	r := newTeam(t, "ana", "raj")
	e2etest.SaveToolRules(r.Rig, `{"action": "Deploy*", "then": "ask", "approvers": ["me", "ana", "raj"], "approvals": 2}`)
	ask := r.Start("ask", "--approvers", "ana,raj", "Deploy v2")
	r.forge("me", r.answer("ana", "Deploy v2", "Approve"), "Approve")
	e2etest.WantText(t, r.Succeed("status"), "1 of 2 approvals")
	r.answer("raj", "Deploy v2", "Approve")
	r.wantEnd(ask, 0, "approved")
	r.wantSeenBy("Deploy v2", "ana", "raj")
}

func TestNobodyVotesOnTheirOwnRemovalButInATeamOfTwo(t *testing.T) {
	t.Parallel()
	r := newTeam(t, "ana", "raj")
	removal := r.Start("unpair", "ana")
	r.forge("ana", r.answer("me", "Remove ana", "Approve"), "Reject")
	r.answer("raj", "Remove ana", "Approve")
	r.wantEnd(removal, 0, "Removed ana")
	r.wantSeenBy("Remove ana", "me", "raj")

	removal = r.Start("unpair", "raj")
	r.answer("me", "Remove raj", "Approve")
	r.answer("raj", "Remove raj", "Reject")
	r.wantEnd(removal, 1, "raj stays")
	r.wantPeople("me raj")
}
