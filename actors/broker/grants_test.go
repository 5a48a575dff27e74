package broker_test

import (
	"strings"
	"testing"
	"time"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/policy"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/link"
)

func (s *fixture) allowStatus() (telegramtest.Message, telegramtest.Update) {
	s.t.Helper()
	asked := s.hook("git status "+approval.RandomHex(4), "status")
	card := asked.card()
	tap := s.tap(card, "Allow for session")
	equal(s, "decided_by", *asked.resolves(approval.Approved).DecidedBy, "telegram")
	return card, tap
}

// granted reports whether a new question passes without the person.
func (s *fixture) granted(client *link.Client, prompt link.Prompt) bool {
	s.t.Helper()
	asked := s.promptAs(client, prompt)
	view := asked.withdraw()
	asked.resolves(view.Resolution)
	return view.Resolution == approval.Approved
}

func (s *fixture) statusIsGranted() bool {
	s.t.Helper()
	return s.granted(s.laptop, hookPrompt("git status", "status"))
}

func TestAGrantCoversOneOwnerSessionAndScope(t *testing.T) {
	s := running(t)
	earlier := s.hook("An earlier question", "status")
	other := s.hook("Another question", "push")
	card := earlier.card()
	other.card()
	s.allowStatus()
	equal(s, "what answered the question that waited", *earlier.resolves(approval.Approved).DecidedBy, approval.ByGrant)
	s.contains(s.closed(card), "Approved by a grant")
	view := s.hook("A repeat", "status").resolves(approval.Approved)
	equal(s, "decided_by", *view.DecidedBy, approval.ByGrant)
	equal(s, "telegram_state", view.TelegramState, approval.TelegramNotApplicable)
	equal(s, "decided_by on disk", *s.inspect(view.ID).DecidedBy, approval.ByGrant)

	fromGate := hookPrompt("git status", "status")
	fromGate.Origin, fromGate.Call.Agent = approval.FromGate, "gate"
	equal(s, "another origin", s.granted(s.laptop, fromGate), false)
	equal(s, "another scope", s.granted(s.laptop, hookPrompt("git status", "push")), false)
	equal(s, "another owner", s.granted(s.addOwner("server"), hookPrompt("git status", "status")), false)
	equal(s, "a tool's question", s.granted(s.laptop, link.Prompt{Question: question("git status")}), false)
	other.stands(approval.Pending)
	equal(s, "cards of the repeat", s.sent("A repeat"), 0)
}

func TestOnlyTheTapThatResolvesMakesAGrant(t *testing.T) {
	s := running(t)
	approved := s.hook("An approved question", "status")
	s.tap(approved.card(), "Approve")
	approved.resolves(approval.Approved)
	equal(s, "after a plain approval", s.statusIsGranted(), false)

	card, tap := s.allowStatus()
	list := s.answered(s.fake.Person.Say("/grants"), "the same command")
	equal(s, "the toast", s.toast(s.tap(list, "Revoke 1")), "Revoked.")
	equal(s, "after a revocation", s.statusIsGranted(), false)
	s.handled(s.fake.Repeat(tap))
	s.contains(s.toast(s.tap(card, "Allow for session")), "has ended")
	equal(s, "after a repeated and a late tap", s.statusIsGranted(), false)
	s.contains(s.toast(s.tap(list, "Revoke 1")), "already ended")
}

func TestAGrantEnds(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*fixture){
		"after 12 hours":           func(s *fixture) { s.clock.jump(time.Millisecond) },
		"when the clock goes back": func(s *fixture) { s.clock.jump(-12 * time.Hour) },
		"by its command":           func(s *fixture) { equal(s, "revoked", must(s.control.Revoke(s.ctx, nil))(s.t), 1) },
		"from the terminal":        func(s *fixture) { s.typeLine("revoke"); s.shows("Grants revoked: 1.") },
	} {
		t.Run(name, func(t *testing.T) {
			s := running(t, withTerminal)
			s.fake.Fail("editMessageText", telegramtest.Hang()) // so a restart loads the request that made the grant
			s.allowStatus()
			s.clock.jump(approval.SessionGrantLifetime - time.Millisecond)
			equal(s, "before", s.statusIsGranted(), true)
			end(s)
			equal(s, "after", s.statusIsGranted(), false)
			equal(s, "grants", s.health().Grants, 0)
			s.cutPower()
			s.start()
			equal(s, "after a power cut", s.granted(s.connect("laptop"), hookPrompt("git status", "status")), false)
		})
	}
}

func TestAMaskedCardMakesNoGrant(t *testing.T) {
	s := running(t, withTerminal)
	asked := s.hook("curl -H 'Authorization: Bearer "+strings.Repeat("k3y", 12)+"' example.com", "status")
	card := s.card("Masked as")
	_, offered := card.Button("Allow")
	equal(s, "the button is there", offered, false)
	s.contains(s.toast(s.fake.Person.TapData(card, "allow:"+asked.look().ID.String())), "does not offer")
	s.shows("[1]")
	s.typeLine("allow 1")
	s.shows("does not offer")
	asked.stands(approval.Pending)
	equal(s, "granted", s.statusIsGranted(), false)
}

func TestAGrantIsOnDiskWithItsApprovalAndCountsItsUses(t *testing.T) {
	s := running(t)
	asked := s.hook("git status", "status")
	s.tap(s.card("git status"), "Always allow")
	id := asked.outcome().ID
	s.cutPower()
	s.start()
	s.laptop = s.connect("laptop")
	s.clock.jump(400 * 24 * time.Hour)
	later := hookPrompt("git status", "status")
	later.Call.Session = "another session"
	for range 2 {
		equal(s, "the grant that is named", s.promptAs(s.laptop, later).resolves(approval.Approved).Grants[0], id)
	}
	s.settle() // a use is counted after its caller has the outcome
	s.restart()
	s.contains(s.answered(s.fake.Person.Say("/grants"), "the same command").Text, "Until revoked · made by me · used 2 times")
	later.Call.Project = "/srv/other"
	equal(s, "another project", s.granted(s.connect("laptop"), later), false)
}

func TestOneCallAsksOnceAndOneApprovalRunsOneCall(t *testing.T) {
	s := running(t)
	approveAtGuard := func() {
		asked := s.promptAs(s.laptop, atCheck(policy.Guard, "call"))
		s.tap(asked.card(), "Approve")
		asked.resolves(approval.Approved)
	}
	approveAtGuard()
	equal(s, "another call", s.granted(s.laptop, atCheck(policy.Permission, "other")), false)
	equal(s, "another owner", s.granted(s.addOwner("server"), atCheck(policy.Permission, "call")), false)
	for _, check := range []policy.Check{policy.Permission, policy.Gate} {
		view := s.promptAs(s.laptop, atCheck(check, "call")).resolves(approval.Approved)
		equal(s, "who approved", view.AnsweredBy[0].Person+" on "+string(*view.DecidedBy), "me on telegram")
	}
	equal(s, "a second run", s.granted(s.laptop, atCheck(policy.Gate, "call")), false)

	approveAtGuard()
	equal(s, "the call, made again", s.granted(s.laptop, atCheck(policy.Guard, "call")), false)
	equal(s, "and at its next check", s.granted(s.laptop, atCheck(policy.Permission, "call")), false)
	approveAtGuard()
	s.clock.jump(30 * time.Second)
	equal(s, "half a minute later", s.granted(s.laptop, atCheck(policy.Permission, "call")), false)
}
