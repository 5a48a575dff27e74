package ask_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

func TestARefusedSendIsReportedAndStaysPending(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	lift := r.Fake.Fail("sendMessage", telegramtest.Refuse(400, "Bad Request: PEER_FLOOD"))
	client := r.MCP()
	question := rig.Question{ClientRequestID: "wipe", Action: "Wipe the disk"}
	refused := client.Ask(question).Failed(fault.NotDelivered)
	if !refused.Error.Retryable {
		t.Errorf("got %s", refused.Text)
	}
	stored := client.Get(refused.Ref()).Resolved(approval.Pending)
	if stored.TelegramState != approval.TelegramFailed || stored.DeliveryError == nil {
		t.Errorf("got %s", stored.Text)
	}

	lift()
	r.Succeed("retry", refused.ID.String())
	r.Handled(r.Tap(r.Card(question.Action), "Reject"))
	if answer := client.Ask(question).Resolved(approval.Rejected); answer.ID != refused.ID {
		t.Errorf("the repeat asked afresh: %s", answer.Text)
	}
}

func TestASendWaitsOutRetryAfter(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	before := r.Fake.Count("sendMessage")
	r.Fake.FailOnce("sendMessage", telegramtest.RateLimit(1))
	q := e2etest.PutOnThePhone(r, "Resize the cluster")

	sends := r.Fake.Calls("sendMessage")[before:]
	if len(sends) != 2 || sends[1].At.Sub(sends[0].At) < time.Second {
		t.Errorf("want one more send, a second after the 429; got %+v", sends)
	}
	r.Tap(q.Card, "Approve")
	q.Call.Resolved(approval.Approved)
}

func TestAPastedTokenWorksAndAnErrorPageDoesNotLeakIt(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Token += "\n"
	r.Fake.FailOnce("getMe", telegramtest.BadGateway())
	r.Init()
	broker := r.Serve()
	r.Pair()
	for _, method := range []string{"sendMessage", "getUpdates", "answerCallbackQuery", "editMessageText"} {
		r.Fake.FailOnce(method, telegramtest.BadGateway())
	}
	q := e2etest.PutOnThePhone(r, "Renew the certificate")
	said := map[string]string{"get_approval": q.Stored().Answer().Text, "status": r.Succeed("status")}
	r.Tap(q.Card, "Approve")
	said["request_approval"] = q.Call.Resolved(approval.Approved).Text
	r.Closed(q.Card)
	said["status --json"], said["the chat"] = r.Succeed("status", "--json"), fmt.Sprint(r.Fake.Messages())
	broker.Kill()
	said["the log"] = broker.Stdout.String() + broker.Stderr.String()

	_, secret, _ := strings.Cut(r.Fake.Token, ":")
	for _, places := range []map[string]string{said, r.Files()} {
		for place, text := range places {
			if strings.Contains(text, secret) {
				t.Errorf("%s holds the token: %s", place, text)
			}
		}
	}
}
