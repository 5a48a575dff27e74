package ask_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

func TestTheToolsAreListedInOrderWithinSixKilobytes(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	r.Succeed("owner", "add", "laptop")
	list, err := r.MCP().ListTools(t.Context(), nil)
	r.Check(err)
	var names []string
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
		if tool.OutputSchema == nil || tool.Annotations.ReadOnlyHint != (tool.Name == "get_approval") {
			t.Errorf("%s has the output schema %v and the annotations %+v", tool.Name, tool.OutputSchema, tool.Annotations)
		}
	}
	if want := []string{"prepare_approval", "request_approval", "get_approval", "cancel_approval", "acknowledge_approval"}; !slices.Equal(names, want) {
		t.Errorf("the tools are %v", names)
	}
	if encoded, _ := json.Marshal(list); len(encoded) > 6000 {
		t.Errorf("the list is %d bytes", len(encoded))
	}
}

func TestBadToolArgumentsNameTheFieldAndNeverEchoACapability(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	client := r.MCP()
	prepared := client.Prepare()
	secret := prepared.Capability
	ask := func(members string) string { return `{"client_request_id":"a","context":"",` + members + `}` }
	for _, test := range []struct{ tool, arguments, names string }{
		{"prepare_approval", `{"session_label":""}`, "session_label"},
		{"prepare_approval", `{"session_label":"` + secret + `"}`, "session_label"},
		{"prepare_approval", `{"` + secret + `":1}`, "not an argument"},
		{"prepare_approval", `["` + secret + `"]`, "arguments"},
		{"request_approval", `{"client_request_id":"a","action":"x"}`, "context"},
		{"request_approval", `{"client_request_id":"a b","action":"x","context":""}`, "client_request_id"},
		{"request_approval", ask(`"action":""`), "action must be 1 to 1000"},
		{"request_approval", ask(`"action":"` + strings.Repeat("😀", 1001) + `"`), "action must be 1 to 1000"},
		{"request_approval", ask(`"action":"use ` + secret + `"`), "action"},
		{"request_approval", ask(`"action":"\ud800"`), "action"},
		{"request_approval", ask(`"action":"ls","action":"rm"`), "action"},
		{"request_approval", ask(`"action":"ls","Action":"rm"`), "Action"},
		{"request_approval", ask(`"action":["` + secret + `"]`), "action"},
		{"request_approval", ask(`"action":"x","expires_in_seconds":59`), "60 to 86400"},
		{"request_approval", ask(`"action":"x","expires_in_seconds":60.5`), "expires_in_seconds"},
		{"request_approval", ask(`"action":"x","expires_in_seconds":"60"`), "expires_in_seconds"},
		{"request_approval", ask(`"action":"x","choices":[]`), "choices"},
		{"request_approval", ask(`"action":"x","choices":["a","a"]`), "choices"},
		{"request_approval", ask(`"action":"x","request_capability":"` + secret + `"`), "request_handle"},
		{"request_approval", ask(`"action":"x","request_handle":"` + secret + `","request_capability":"` + secret + `"`), "request_handle"},
		{"get_approval", `{"request_id":"` + secret + `","request_capability":"` + secret + `"}`, "request_id"},
		{"cancel_approval", `{"request_id":"` + prepared.ID.String() + `","request_capability":"` + secret + `0"}`, "request_capability"},
		{"acknowledge_approval", `{"request_id":"` + prepared.ID.String() + `","request_capability":"` + secret + `"}`, "decision_id"},
	} {
		answer := client.Call(test.tool, rawArguments(test.arguments))
		if !answer.Result.IsError || answer.Error == nil || answer.Error.Code != fault.InvalidArgument ||
			!strings.Contains(answer.Error.Message, test.names) || strings.Contains(answer.Text, secret[:40]) {
			t.Errorf("%s %.120s gave %s", test.tool, test.arguments, answer.Text)
		}
	}
	if cards := r.Fake.Cards(); len(cards) > 0 {
		t.Errorf("a bad call was asked: %s", cards[0].Text)
	}
}

// rawArguments reach the server as written, faults included.
type rawArguments jsontext.Value

func (a rawArguments) MarshalJSON() ([]byte, error) { return a, nil }

func TestAReusedClientRequestIDNeverGetsAnOldApproval(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	question := rig.Question{ClientRequestID: "same", Action: "Deploy"}

	waiting, seen := r.MCP(), map[approval.ID]bool{}
	for range 20 {
		call := waiting.Ask(question)
		card := r.Card("Deploy")
		r.Tap(card, "Approve")
		answer := call.Answer()
		if answer.Resolution != approval.Approved || seen[answer.ID] {
			t.Fatalf("a repeated id gave %s", answer.Text)
		}
		seen[answer.ID] = true
		r.Closed(card)
	}

	polling := r.MCP("--max-wait", "1ns") // it ends before the broker can reply, as any wait may on a slow disk
	first := polling.Ask(question).Answer()
	for first.Error != nil { // a loaded machine may not record the question within the wait
		first = polling.Ask(question).Answer()
	}
	if other := polling.Ask(rig.Question{ClientRequestID: "same", Action: "Destroy"}).Answer(); other.Error == nil {
		t.Errorf("other fields gave %s", other.Text)
	}
	r.Handled(r.Tap(r.Card("Deploy"), "Approve"))
	if read := polling.Call("get_approval", first.Ref()); read.Resolution != approval.Approved {
		t.Fatalf("get_approval gave %s", read.Text)
	}
	if again := polling.Ask(question).Answer(); again.ID == first.ID || again.Resolution == approval.Approved {
		t.Errorf("after get_approval handed it over, the id gave %s", again.Text)
	}
}

func TestAReplayRejoinsAndAnyOtherFieldConflicts(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	one, other := r.MCP(), r.MCP()
	prepared := one.Prepare()
	question := prepared.Question("Pick a region")
	question.Choices = []string{"Europe", "Asia"}
	calls := []*rigtest.Pending{one.Ask(question), other.Ask(question)}
	card := r.Card("Pick a region")
	for name, change := range map[string]func(*rig.Question){
		"id":      func(q *rig.Question) { q.ClientRequestID += "2" },
		"action":  func(q *rig.Question) { q.Action += " " },
		"context": func(q *rig.Question) { q.Context += "x" },
		"expiry":  func(q *rig.Question) { q.ExpiresIn = 3601 },
		"choices": func(q *rig.Question) { q.Choices = []string{"Asia", "Europe"} },
	} {
		changed := question
		change(&changed)
		if answer := other.Ask(changed).Answer(); answer.Error == nil || answer.Error.Code != fault.IdempotencyConflict {
			t.Errorf("another %s gave %s", name, answer.Text)
		}
	}
	r.Tap(card, "Asia")
	first := calls[0].Answer()
	if first.Resolution != approval.Responded || *first.Choice != "Asia" || *first.ResponseText != "Asia" {
		t.Fatalf("the choice gave %s", first.Text)
	}
	for _, answer := range []rig.Answer{calls[1].Answer(), other.Ask(question).Answer()} {
		if *answer.DecisionID != *first.DecisionID || answer.ExpiresAt != first.ExpiresAt {
			t.Errorf("a replay gave %s", answer.Text)
		}
	}
	if read := one.Call("get_approval", prepared.Ref()); read.DeliveryState != approval.DeliveryReturned {
		t.Errorf("after the result was written, the state is %s", read.DeliveryState)
	}
	if closed := r.Closed(card); !strings.Contains(closed.Text, "Asia") || len(r.Fake.Cards()) > 0 {
		t.Errorf("the card says %q, and %d others are open", closed.Text, len(r.Fake.Cards()))
	}
}
