package gate_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func approvalItem(id, text string) string {
	return fmt.Sprintf(`{"type":"mcp_approval_request","id":%q,"server_label":"tracker","name":"create","arguments":%q}`, id, `{"text":"`+text+`"}`)
}

func wantJSON(t *testing.T, got, want string) {
	t.Helper()
	a, b := jsontext.Value(got), jsontext.Value(want)
	if a.Canonicalize() != nil || b.Canonicalize() != nil || string(a) != string(b) {
		t.Fatalf("got  %s\nwant %s", a, b)
	}
}

func TestHostedAsksAllAtOnceAndAnswersInOrder(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	response := e2etest.HostedResponse("resp_1", `{"type":"message","content":[{"text":"\ud83d"}]}`,
		approvalItem("a", "first"), e2etest.FunctionItem("own", "weather", "x"), approvalItem("b", "second"), approvalItem("c", "third"))
	interrupted := e2etest.StartHosted(r)
	interrupted.Feed(response)
	first, second, third := r.Card("first"), r.Card("second"), r.Card("third")
	e2etest.WantText(t, first.Text, "Run create on tracker")
	if result := r.Stop(interrupted.Process); result.Code != 3 || result.Stdout != "" {
		t.Fatal(result)
	}

	later := e2etest.StartHosted(r)
	later.Feed(response)
	r.Check(later.Stdin.Close())
	r.Respond(third, "use the other project")
	r.Tap(second, "Reject")
	r.Tap(first, "Approve")
	want := `{"previous_response_id":"resp_1","input":[
		{"type":"mcp_approval_response","approval_request_id":"a","approve":true},
		{"type":"mcp_approval_response","approval_request_id":"b","approve":false,"reason":"The person rejected this action. Do not try it another way."},
		{"type":"mcp_approval_response","approval_request_id":"c","approve":false,"reason":"The person did not approve this action, and answered: use the other project"}]}`
	wantJSON(t, r.Wait(later.Process).Stdout, want)
	r.Restart()
	wantJSON(t, r.Feed(response, "hosted", "answer", "--expires", "5m").Stdout, want)
	e2etest.WantText(t, r.Feed(e2etest.HostedResponse("resp_1", approvalItem("a", "swapped")), "hosted", "answer").Stdout, `"approve":false`, "same id")
}

func TestHostedApprovalLapses(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	process := e2etest.StartHosted(r, "--expires", "3s")
	process.Feed(e2etest.HostedResponse("resp_1", approvalItem("a", "prompt")))
	r.Tap(r.Card("prompt"), "Approve")
	e2etest.WantText(t, process.NextLine(), `"approve":true`)
	e2etest.WantText(t, process.Answer(e2etest.HostedResponse("resp_2", approvalItem("a", "ignored"))), `"approve":false`, "deadline")
	e2etest.WantText(t, process.Answer(e2etest.HostedResponse("resp_1", approvalItem("a", "prompt"))), `"approve":false`, "lapsed")
}

func TestHostedAnswersAClassicRun(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	process := e2etest.StartHosted(r)
	process.Feed(`{"id":"run_1","status":"requires_action","required_action":{"type":"submit_tool_approval","submit_tool_approval":{"tool_calls":[
		{"id":"call_1","type":"mcp","name":"create","arguments":"{\"text\":\"yes\"}","server_label":"tracker"},
		{"id":"call_2","type":"mcp","name":"delete","arguments":"","server_label":"tracker"}]}}}`)
	r.Tap(r.Card("Run create"), "Approve")
	r.Tap(r.Card("Run delete"), "Reject")
	wantJSON(t, process.NextLine(), `{"tool_approvals":[{"tool_call_id":"call_1","approve":true},{"tool_call_id":"call_2","approve":false}]}`)
	wantJSON(t, process.Answer(`{"id":"run_1","object":"thread.run","status":"completed","required_action":null}`), `{"tool_approvals":[]}`)

	var status struct {
		Requests []struct {
			Created time.Time `json:"created_at"`
			Expires time.Time `json:"expires_at"`
		} `json:"requests"`
	}
	r.Check(json.Unmarshal([]byte(r.Succeed("status", "--json")), &status))
	if lifetime := status.Requests[0].Expires.Sub(status.Requests[0].Created); lifetime != 9*time.Minute {
		t.Errorf("it stayed open for %v", lifetime)
	}
}

func TestHostedRunsALocalCallOnce(t *testing.T) {
	t.Parallel()
	for _, role := range []string{"plain", "newest"} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			r := rigtest.Paired(t)
			file := e2etest.WriteServers(r, `{"servers":[{"server_label":"notes",NOTES,"allowed_tools":["write","echo","crash"],"require_approval":{"always":["write"]}}]}`, role)
			one, two := e2etest.StartHosted(r, "--servers", file), e2etest.StartHosted(r, "--servers", file)
			response := e2etest.HostedResponse("resp_1", e2etest.FunctionItem("a", "notes__write", "wanted"), e2etest.FunctionItem("b", "notes__write", "unwanted"))
			one.Feed(response)
			two.Feed(response)
			r.Tap(r.Card(`"wanted"`), "Approve")
			r.Tap(r.Card("unwanted"), "Reject")
			e2etest.WantText(t, one.NextLine()+two.NextLine(), `{"type":"function_call_output","call_id":"a","output":"wrote wanted"}`, "already started", "rejected")
			r.Restart()
			e2etest.WantText(t, r.Feed(response, "hosted", "answer", "--servers", file).Stdout, "already started")
			e2etest.WantText(t, one.Answer(e2etest.HostedResponse("resp_1", e2etest.FunctionItem("a", "notes__echo", "swapped"))), "already asked about another call")
			file = e2etest.WriteServers(r, `{"servers":[{"server_label":"notes",NOTES,"require_approval":"never"}]}`, role)
			e2etest.WantText(t, r.Feed(response, "hosted", "answer", "--servers", file).Stdout, "already started", "rejected")
			e2etest.WantNotes(t, r, "wanted\n")

			r.Broker().Kill()
			for _, c := range []struct{ name, text, want string }{
				{"notes__write", "no broker", "not run"},
				{"notes__hang", "", "not among the allowed tools"},
				{"notes__missing", "", "has no tool"},
				{"notes__write", `x"},"name":{"a":"`, "not a JSON object"},
				{"notes__crash", "", "exit status 7"},
				{"notes__echo", "started again", `"output":"started again"`},
				{"notes__echo", "", "returned nothing"},
				{"own_function", "", `"input":[]`},
			} {
				e2etest.WantText(t, one.Answer(e2etest.HostedResponse("resp_2", e2etest.FunctionItem("c", c.name, c.text))), c.want)
			}
			e2etest.WantNotes(t, r, "wanted\n")
		})
	}
}

func TestHostedToolsNeverOffersALocalServerByURL(t *testing.T) {
	t.Parallel()
	remote := e2etest.StartRemoteNotes(t, mcp.StreamableHTTPOptions{})
	r := rigtest.New(t)
	r.Env = []string{"TRACKER_TOKEN=" + e2etest.TrackerToken}
	file := e2etest.WriteServers(r, `{"servers":[
		{"server_label":"notes",NOTES,"allowed_tools":["env.get"],"require_approval":"never"},
		{"server_label":"near","server_url":"`+remote.URL+`","project_connection_id":"work","allowed_tools":["write"],"require_approval":"never"},
		{"server_label":"far","server_url":"https://tracker.example/mcp","project_connection_id":"work"}],
		"connections":{"work":{"headers":{"Authorization":"Bearer ${TRACKER_TOKEN}"}}}}`)
	result := r.Run("hosted", "tools", "--servers", file)
	e2etest.WantText(t, result.Stderr, "fill in ${TRACKER_TOKEN}")
	renamed := regexp.MustCompile(`notes__env_get_[0-9a-f]{8}`).FindString(result.Stdout)
	wantJSON(t, result.Stdout, `[
		{"type":"function","name":"`+renamed+`","strict":false,
		 "parameters":{"type":"object","properties":{"text":{"type":"string"}},"required":["text"],"additionalProperties":false}},
		{"type":"function","name":"near__write","description":"Adds a note.\nKeeps <all> the others.","strict":false,
		 "parameters":{"type":"object","properties":{"text":{"type":"string","x-mcp-header":"Text"}}}},
		{"type":"mcp","server_label":"far","server_url":"https://tracker.example/mcp","require_approval":"always",
		 "headers":{"Authorization":"Bearer ${TRACKER_TOKEN}"}}]`)

	response := e2etest.HostedResponse("resp_1", e2etest.FunctionItem("a", renamed, "PROCEED_STATE_DIR"), e2etest.FunctionItem("b", "near__write", "by http"))
	e2etest.WantText(t, r.Feed(response, "hosted", "answer", "--servers", file).Stdout, `state"}`, "wrote by http")
}

func TestHostedToolsDoesNotSayThatAStoppedServerAnswered(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	file := e2etest.WriteServers(r, fmt.Sprintf(`{"servers":[{"server_label":"near","server_url":"http://127.0.0.1:%d"}]}`, r.Port)) // nothing listens
	if told := r.Run("hosted", "tools", "--servers", file).Stderr; !strings.Contains(told, "cannot be reached") || strings.Contains(told, "answered") {
		t.Error(told)
	}
}
