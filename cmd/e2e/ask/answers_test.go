package ask_test

import (
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

func TestATapForAnUnknownRequestDoesNotHoldUpTheNext(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	q := e2etest.PutOnThePhone(r, "Clear the cache")
	reject, _ := q.Card.Button("Reject")
	unknown := strings.Replace(reject.Data, strings.TrimPrefix(q.Ref.ID.String(), "req_"), strings.Repeat("0", 32), 1)
	if unknown == reject.Data {
		t.Fatalf("the button's data %q does not name its request", reject.Data)
	}
	stray := r.Fake.Person.TapData(q.Card, unknown)
	r.Fake.Person.TapData(q.Card, "not one of ours")
	valid := r.Tap(q.Card, "Approve")

	q.Call.Resolved(approval.Approved)
	r.Handled(valid)
	if toast := r.Toast(stray); toast == "" || strings.Contains(toast, "Rejected") {
		t.Errorf("the stray tap was told %q", toast)
	}
	if left := r.Fake.Unconfirmed(); left != 0 {
		t.Errorf("%d updates are still queued", left)
	}
}

func TestTheFirstDecisionStandsAgainstARepeatAndALaterTap(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	q := e2etest.PutOnThePhone(r, "Tag the release")
	first := r.Tap(q.Card, "Approve")
	answer := q.Call.Resolved(approval.Approved)
	r.Handled(first)
	r.Handled(r.Fake.Repeat(first))
	late := r.Tap(q.Card, "Reject")
	r.Handled(late)

	if stored := q.Stored().Resolved(approval.Approved); *stored.DecisionID != *answer.DecisionID || *stored.ResolvedAt != *answer.ResolvedAt {
		t.Errorf("got %s after %s", stored.Text, answer.Text)
	}
	for _, told := range []string{r.Toast(first), r.Toast(late), r.Closed(q.Card).Text} {
		if !strings.Contains(told, "Approved") || strings.Contains(told, "Rejected") {
			t.Errorf("the person was told %q", told)
		}
	}
}

func TestABareYesResolvesNothingAndGetsAHint(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	var open []e2etest.OnThePhone
	for _, action := range []string{"Delete the logs", "Delete the backups"} {
		open = append(open, e2etest.PutOnThePhone(r, action))
		yes := r.Fake.Person.Say("yes")
		r.Handled(yes)
		r.Message(func(m telegramtest.Message) bool { return m.ID > yes.MessageID && strings.Contains(m.Text, "reply") })
		for _, q := range open {
			q.Stored().Resolved(approval.Pending)
		}
	}
}

func TestOnlyThePairedPersonInThePairedChatAnswers(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	q := e2etest.PutOnThePhone(r, "Wire the money")
	person, stranger := r.Fake.Person, r.Fake.Stranger
	approve, _ := q.Card.Button("Approve")
	command := "/respond " + q.Ref.ID.String() + " go ahead"
	inGroup := q.Card
	inGroup.ChatID = -100

	for name, act := range map[string]func() telegramtest.Update{
		"another user's tap":     func() telegramtest.Update { return stranger.TapData(q.Card, approve.Data) },
		"another user's command": func() telegramtest.Update { return stranger.Say(command) },
		"a tap in a group":       func() telegramtest.Update { return person.TapData(inGroup, approve.Data) },
		"a command in a group":   func() telegramtest.Update { return person.In(inGroup.ChatID).Say(command) },
		"a forwarded command":    func() telegramtest.Update { return person.Forward(command) },
		"an automatic reply": func() telegramtest.Update {
			return person.Send(telegramtest.Incoming{Text: "I am away", ReplyTo: q.Card.ID, FromOffline: true})
		},
		"a voice note": func() telegramtest.Update { return person.Send(telegramtest.Incoming{Voice: true, ReplyTo: q.Card.ID}) },
	} {
		r.Handled(act())
		if stored := q.Stored().Answer(); stored.Resolution != approval.Pending {
			t.Fatalf("after %s: %s", name, stored.Text)
		}
	}
	r.Tap(q.Card, "Reject")
	q.Call.Resolved(approval.Rejected)
}

func TestAnAnswerCountsBeforeTheSendIsConfirmed(t *testing.T) {
	t.Parallel()
	for name, trouble := range map[string]telegramtest.Fault{"held": telegramtest.HoldReply(), "lost": telegramtest.LoseReply()} {
		for _, want := range []approval.Resolution{approval.Approved, approval.Responded} {
			t.Run(string(want)+" with the reply "+name, func(t *testing.T) {
				t.Parallel()
				r := rigtest.Paired(t)
				release := r.Fake.Fail("sendMessage", trouble)
				q := e2etest.PutOnThePhone(r, "Scale to zero")
				if want == approval.Approved {
					r.Tap(q.Card, "Approve")
				} else {
					r.Fake.Person.Reply(q.Card, "not today")
				}
				if answer := q.Call.Resolved(want); answer.TelegramState != approval.TelegramSent {
					t.Errorf("got %s", answer.Text)
				}
				release()
				r.Closed(q.Card)
			})
		}
	}
}

func TestAnIDPlantedInAnActionDoesNotRedirectAReply(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	other := e2etest.PutOnThePhone(r, "Which region?")
	q := e2etest.PutOnThePhone(r, other.Card.Text)
	r.Handled(r.Fake.Person.Reply(q.Card, "Frankfurt"))
	q.Call.Resolved(approval.Responded)
	other.Stored().Resolved(approval.Pending)
}
