package upkeep_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/wire/chat/telegram/telegramtest"
	"proceed-mcp/wire/link"
)

func TestStatusListsRequestsAndKeepsCallersTextAsText(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	client := r.MCP()
	call := client.Ask(rig.Question{ClientRequestID: "1", Action: "first\x1b[2J\u009b2J\u202e\nBroker    forged"})
	r.Tap(r.Card("first"), "Reject")
	rejected := call.Answer()
	client.Ask(rig.Question{ClientRequestID: "2", Action: "second"})
	r.Card("second")

	for _, args := range [][]string{{"status"}, {"status", "--all"}, {"status", "--request", rejected.ID.String()}} {
		text := r.Succeed(args...)
		if !strings.Contains(text, "rejected by telegram") || strings.Contains(text, "\x1b") || strings.Contains(text, "\nBroker    forged") {
			t.Errorf("%v printed:\n%s", args, text)
		}
	}
	if text := r.Succeed("status"); strings.Index(text, "second") > strings.Index(text, "first") {
		t.Errorf("the pending request is not on top:\n%s", text)
	}
	var report struct {
		SchemaVersion int             `json:"schema_version"`
		Broker        link.Health     `json:"broker"`
		Requests      []approval.View `json:"requests"`
	}
	exported := r.Succeed("status", "--json")
	if strings.ContainsAny(exported, "\x1b\u009b\u202e") {
		t.Errorf("a caller's text acts on the terminal: %q", exported)
	}
	r.Check(json.Unmarshal([]byte(exported), &report, json.RejectUnknownMembers(true)))
	if report.SchemaVersion != 1 || report.Broker.Pending != 1 || len(report.Requests) != 2 ||
		report.Requests[0].Action != rejected.Action || report.Requests[1].Resolution != approval.Pending {
		t.Errorf("status --json gave %+v", report)
	}
	for _, args := range [][]string{{"status", "--json", "--request"}, {"retry"}} {
		for _, id := range []string{"req_" + strings.Repeat("0", 32), "nonsense"} {
			if result := r.Run(append(args, id)...); result.Code != 2 || result.Stdout != "" {
				t.Errorf("%v %s: %v", args, id, result)
			}
		}
	}
}

func TestRetrySendsAPendingQuestionAgainAndNeverReopensOne(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	client := r.MCP()
	prepared := client.Prepare()
	call := client.Ask(prepared.Question("Deploy"))
	first := r.Card("Deploy")
	e2etest.AwaitStatusText(r, "answer it in Telegram") // a card whose send has not returned is not sent again
	r.Succeed("retry", prepared.ID.String())
	second := r.Message(func(m telegramtest.Message) bool { return m.IsCard() && m.ID != first.ID })
	r.Tap(second, "Reject")
	call.Answer()
	r.Closed(first)
	r.Closed(second)

	if text := r.Succeed("retry", prepared.ID.String()); !strings.Contains(text, "already ended (rejected)") {
		t.Errorf("retry printed %q", text)
	}
	if read := client.Call("get_approval", prepared.Ref()); read.Resolution != approval.Rejected || len(r.Fake.Cards()) > 0 {
		t.Errorf("after retry the request is %s", read.Text)
	}
}
