package ask_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

func TestFiveAdaptersShareOnePollerAndGetTheirOwnAnswers(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	buttons := []string{"Approve", "Reject", "Reject", "Approve", "Reject"}
	outcomes := map[string]approval.Resolution{"Approve": approval.Approved, "Reject": approval.Rejected}
	action := func(i int) string { return fmt.Sprintf("Restart worker %d", i) }
	var calls []*rigtest.Pending
	for i := range buttons {
		calls = append(calls, r.MCP().Ask(rig.Question{ClientRequestID: "same-id", Action: action(i)}))
	}
	var cards []telegramtest.Message
	for i := range buttons {
		cards = append(cards, r.Card(action(i)))
	}
	for i, button := range slices.Backward(buttons) {
		r.Tap(cards[i], button)
		if answer := calls[i].Resolved(outcomes[button]); answer.Action != action(i) {
			t.Errorf("adapter %d got %s", i, answer.Text)
		}
	}
	for _, poll := range r.Fake.Calls("getUpdates") {
		if poll.Status == 409 {
			t.Errorf("two polls overlapped: %+v", poll)
		}
	}
}

func TestAnAdapterWhoseStdinClosesExitsAndLeavesTheRequestPending(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	leaving := r.MCP()
	prepared := leaving.Prepare()
	leaving.Ask(prepared.Question("Migrate the database"))
	card := r.Card("Migrate the database")

	r.Check(leaving.Process.Stdin.Close())
	if exited := r.Wait(leaving.Process); exited.Code != 0 {
		t.Errorf("the adapter ended with %v", exited)
	}
	next := r.MCP()
	next.Get(prepared.Ref()).Resolved(approval.Pending)
	r.Handled(r.Tap(card, "Approve"))
	next.Get(prepared.Ref()).Resolved(approval.Approved)
}

func TestAClientThatGivesUpGetsTheDecisionFromASecondCall(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{rig.NewestProtocol, rig.HandshakeProtocol} {
		for _, form := range []string{"prepared", "one call"} {
			t.Run(protocol+" "+form, func(t *testing.T) {
				t.Parallel()
				r := rigtest.Paired(t)
				client := r.Connect(r.Command("mcp"), rig.ClientOptions{Protocol: protocol})
				question := rig.Question{ClientRequestID: "publish", Action: "Publish the package"}
				if form == "prepared" {
					question = client.Prepare().Question(question.Action)
				}
				first := client.Ask(question)
				card := r.Card(question.Action)
				first.Cancel()
				r.Expect(client.Cancellations, "requestId")
				client.Prepare() // a round trip, so that the cancellation is in before the tap
				r.Handled(r.Tap(card, "Approve"))

				client.Ask(question).Resolved(approval.Approved)
				r.Closed(card)
				if cards, requests := r.Fake.Cards(), r.Requests(); len(cards) > 0 || len(requests) != 1 {
					t.Errorf("asked again: %+v\n%+v", cards, requests)
				}
			})
		}
	}
}

func TestMaxWaitReturnsPendingAndTheRepeatRejoins(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	client := r.MCP("--max-wait", "1s")
	question := rig.Question{ClientRequestID: "merge", Action: "Merge the branch"}
	waiting := client.Ask(question).Resolved(approval.Pending)
	r.Handled(r.Tap(r.Card(question.Action), "Approve"))
	if answer := client.Ask(question).Resolved(approval.Approved); answer.ID != waiting.ID {
		t.Errorf("got %s after %s", answer.Text, waiting.Text)
	}
}

func TestATapWhileTheBrokerIsDeadReachesTheWaitingCallOnce(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	client := r.MCP()
	prepared := client.Prepare()
	call := client.Ask(prepared.Question("Deploy to production"))
	card := r.Card("Deploy to production")

	r.Broker().Kill()
	tap := r.Tap(card, "Approve")
	r.Restart()
	answer := call.Resolved(approval.Approved)
	r.Handled(tap)
	r.Closed(card)

	r.Restart()
	if again := r.MCP().Get(prepared.Ref()).Resolved(approval.Approved); *again.DecisionID != *answer.DecisionID {
		t.Errorf("got %s after %s", again.Text, answer.Text)
	}
	if requests := r.Requests(); len(requests) != 1 {
		t.Errorf("the history is %+v", requests)
	}
}

func TestAHandleOutlastsADownBrokerAndAMissingPairing(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	r.Serve().Kill()
	client := r.MCP()
	listsTheFiveTools(t, r, client)
	if down := client.Begin("prepare_approval", struct{}{}).Failed(fault.BrokerUnavailable); !down.Error.Retryable {
		t.Errorf("got %s", down.Text)
	}

	r.Restart()
	question := client.Prepare().Question("Send the invoices")
	client.Ask(question).Failed(fault.NotPaired)
	r.Pair()
	call := client.Ask(question)
	r.Tap(r.Card(question.Action), "Approve")
	call.Resolved(approval.Approved)
}

func TestAClaimCountsAsReceived(t *testing.T) {
	t.Parallel()
	r, api := rigtest.Listening(t)
	_, err := api.Do(t.Context(), http.MethodPut, "/v1/requests/deploy", `{"action":"Deploy v2"}`)
	r.Check(err)
	r.Handled(r.Tap(r.Card("Deploy v2"), "Approve"))
	e2etest.WantText(t, r.Succeed("status"), "has not received this")
	_, err = api.Do(t.Context(), http.MethodPost, "/v1/requests/deploy/claim", "")
	r.Check(err)
	e2etest.WantText(t, r.Succeed("status"), "the caller has the outcome")
}
