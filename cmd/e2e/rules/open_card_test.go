package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// asker is one way to ask about a deploy. start returns a function that waits, and reports whether the deploy may run.
type asker struct {
	subject string
	start   func(r *rigtest.Rig) (mayRun func() bool)
}

func askers() map[string]asker {
	return map[string]asker{
		"hook": {`"command":"make deploy"`, func(r *rigtest.Rig) func() bool {
			hook := e2etest.StartHook(r, e2etest.InShop(r, e2etest.HookShell("PermissionRequest", "make deploy")), "claude")
			return func() bool { return strings.Contains(r.Wait(hook).Stdout, `"allow"`) }
		}},
		"gate": {`"tool":"notes/write"`, func(r *rigtest.Rig) func() bool {
			call := e2etest.OpenGate(r, rig.NewestProtocol).Begin("write", e2etest.NoteText{Text: "deploy"})
			return func() bool { return strings.Contains(call.Answer().Text, "wrote deploy") }
		}},
		"ask": {`"action":"*deploy"`, func(r *rigtest.Rig) func() bool {
			script := r.Start("ask", "make deploy")
			return func() bool { return r.Wait(script).Code == 0 }
		}},
	}
}

// underEachAsker saves a rule and taps Approve while a card is open, with the broker up or down.
func underEachAsker(t *testing.T, then string, check func(*testing.T, *rigtest.Rig, telegramtest.Message, func() bool)) {
	t.Parallel()
	for name, asker := range askers() {
		for _, restart := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " restart=", restart), func(t *testing.T) {
				t.Parallel()
				r := rigtest.Paired(t)
				if strings.Contains(then, "approvals") {
					r.UseSlack = true
					r.Restart()
					e2etest.JoinOnSlack(r, "ana", r.Slack.Person)
				}
				mayRun := asker.start(r)
				card := r.Card("deploy")
				e2etest.AwaitStatus(r, `"telegram_state":"pending"`, false)
				if restart {
					r.Broker().Kill()
				}
				e2etest.SaveToolRules(r, `{`+asker.subject+`,"then":`+then+`}`)
				tap := r.Tap(card, "Approve")
				if restart {
					r.Restart()
				}
				r.Handled(tap)
				check(t, r, card, mayRun)
			})
		}
	}
}

func TestADenyThatIsSavedUnderAnOpenCardStopsItsCall(t *testing.T) {
	underEachAsker(t, `"deny"`, func(t *testing.T, r *rigtest.Rig, card telegramtest.Message, mayRun func() bool) {
		if mayRun() {
			t.Error("the call may run")
		}
		e2etest.WantText(t, r.Closed(card).Text, "Rejected by a rule", "line 1")
		e2etest.WantText(t, r.Succeed("history"), "rejected by a rule")
	})
}

func TestMoreApprovalsThatAreSavedUnderAnOpenCardAreNeeded(t *testing.T) {
	underEachAsker(t, `"ask","approvals":2`, func(t *testing.T, r *rigtest.Rig, _ telegramtest.Message, mayRun func() bool) {
		anas := r.SlackCard(r.Slack.Person, "deploy")
		e2etest.SaveToolRules(r, ``) // a newer rule loosens nothing
		r.Restart()
		e2etest.WantText(t, r.Succeed("status"), "1 of 2 approvals")
		r.Click(r.Slack.Person, anas, "Approve")
		if !mayRun() {
			t.Error("two approvals are not enough")
		}
		e2etest.WantText(t, r.Succeed("history"), "approved by me, ana")
	})
}

func TestARuleAboutSomethingElseCostsNoApproval(t *testing.T) {
	underEachAsker(t, `"deny","owner":"nobody"`, func(t *testing.T, _ *rigtest.Rig, _ telegramtest.Message, mayRun func() bool) {
		if !mayRun() {
			t.Error("the approval was lost")
		}
	})
}
