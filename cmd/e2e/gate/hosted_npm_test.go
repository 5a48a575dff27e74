//go:build npm

package gate_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

// responsesStandIn plays a model that makes a remote call and a local one, is refused a third, and sums up.
// It fails the test unless each request is what the Responses API would need next.
func responsesStandIn(t *testing.T, note string) *httptest.Server {
	local := fmt.Sprintf(`{"type":"function_call","id":"fc_1","call_id":"call_1","name":"files__write_file","arguments":%q}`,
		fmt.Sprintf(`{"path":%q,"content":"filed"}`, note))
	script := []struct{ previous, input, response string }{
		{"", `"File the bug"`, e2etest.HostedResponse("resp_1", approvalItem("mcpr_1", "new bug"), local)},
		{"resp_1", `[{"type":"mcp_approval_response","approval_request_id":"mcpr_1","approve":true},` +
			`{"type":"function_call_output","call_id":"call_1","output":"Successfully wrote to ` + note + `"}]`,
			e2etest.HostedResponse("resp_2", `{"type":"mcp_call","id":"mcp_1","approval_request_id":"mcpr_1","output":"created"}`, approvalItem("mcpr_2", "same bug"))},
		{"resp_2", `[{"type":"mcp_approval_response","approval_request_id":"mcpr_2","approve":false,"reason":"The person did not approve this action, and answered: one is enough"}]`,
			e2etest.HostedResponse("resp_3", `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Filed once."}]}`)},
	}
	var turns atomic.Int32
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		type tool struct {
			Name    string            `json:"name"`
			Headers map[string]string `json:"headers"`
		}
		var body struct {
			Previous string         `json:"previous_response_id"`
			Input    jsontext.Value `json:"input"`
			Tools    []tool         `json:"tools"`
		}
		err := json.UnmarshalRead(request.Body, &body)
		step := script[min(int(turns.Add(1)), len(script))-1]
		if err != nil || request.URL.Path != "/v1/responses" || body.Previous != step.previous || string(body.Input) != step.input ||
			!slices.ContainsFunc(body.Tools, func(t tool) bool { return t.Name == "files__write_file" }) ||
			!slices.ContainsFunc(body.Tools, func(t tool) bool { return t.Headers["Authorization"] == "Bearer "+e2etest.TrackerToken }) {
			t.Errorf("%v: got %+v\nwant the input %s", err, body, step.input)
			http.Error(w, "unexpected request", http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, step.response)
	}))
}

func TestHostedExampleWithTheOpenAIClient(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	note := filepath.Join(r.Dir, "bug.txt")
	api := responsesStandIn(t, note)
	defer api.Close()
	r.Check(os.CopyFS(r.Dir, os.DirFS(filepath.Join("..", "..", "..", "examples"))))
	r.Check(os.Symlink(rigtest.NPM(t, "node_modules"), filepath.Join(r.Dir, "node_modules")))
	path := []string{filepath.Dir(r.Binary), rigtest.NPM(t, "node_modules/.bin"), os.Getenv("PATH")}
	r.Env = []string{
		"PATH=" + strings.Join(path, string(os.PathListSeparator)),
		"OPENAI_BASE_URL=" + api.URL + "/v1", "OPENAI_API_KEY=made-up", "TRACKER_TOKEN=" + e2etest.TrackerToken,
	}
	loop := r.Launch(r.Program("node", "hosted-loop.mjs", "servers.json", "stand-in", "File the bug"))

	remote, local := r.Card("new bug"), r.Card("Run write_file on files")
	if _, err := os.Stat(note); err == nil {
		t.Error("the file was written before its approval")
	}
	r.Tap(remote, "Approve")
	r.Tap(local, "Approve")
	r.Respond(r.Card("same bug"), "one is enough")
	result := r.Wait(loop)
	if written, _ := os.ReadFile(note); result.Code != 0 || result.Stdout != "Filed once.\n" || string(written) != "filed" {
		t.Errorf("%v\nthe file holds %q", result, written)
	}
}
