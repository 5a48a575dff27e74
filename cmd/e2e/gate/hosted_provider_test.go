package gate_test

import (
	"context"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// behindProxy makes the rig's processes reach this handler, on loopback, whichever https host they ask for.
// Its certificate is good for example.com.
func behindProxy(t *testing.T, r *rigtest.Rig, handler http.Handler) {
	if runtime.GOOS != "linux" {
		t.Skip("only here does SSL_CERT_FILE name the certificates to trust")
	}
	web := httptest.NewTLSServer(handler)
	t.Cleanup(web.Close)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		server, err := net.Dial("tcp", web.Listener.Addr().String())
		if err != nil {
			return
		}
		defer server.Close()
		if client, _, err := http.NewResponseController(w).Hijack(); err == nil {
			defer client.Close()
			_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(client, server) }()
			_, _ = io.Copy(server, client)
		}
	}))
	t.Cleanup(proxy.Close)
	trusted := filepath.Join(r.Dir, "trusted.pem")
	r.Check(os.WriteFile(trusted, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}), 0o600))
	r.Env = append(r.Env, "HTTPS_PROXY="+proxy.URL, "SSL_CERT_FILE="+trusted)
}

func TestHostedToolsChecksTheNamesOfARemoteServer(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	routes := http.NewServeMux()
	routes.Handle("/mcp", listingServer(func(string) string { return `{"tools":[{"name":"delete_issue"}]}` }))
	behindProxy(t, r, routes)
	tools := func(path, name string) string {
		return r.Run("hosted", "tools", "--servers", e2etest.WriteServers(r, `{"servers":[{"server_label":"far","server_url":"https://example.com`+path+
			`","require_approval":{"always":["`+name+`"]}}]}`)).String()
	}
	if result := tools("/mcp", "delete_issue"); !strings.HasPrefix(result, "exit 0") || !strings.HasSuffix(result, "stderr: ") {
		t.Error(result)
	}
	e2etest.WantText(t, tools("/mcp", "delete_isue"), "exit 2\nstdout: \n", `server "far"`, `"delete_isue"`)
	e2etest.WantText(t, tools("/elsewhere", "delete_isue"), "exit 0", `"type": "mcp"`, "could not be checked", "404")
}

func TestHostedToolsPrintsWhatTheProvidersTake(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	script := listingServer(func(string) string {
		return `{"tools":[{"name":"a","description":null,"inputSchema":{}},{"name":"a"},
			{"name":"b","description":"cut \ud83d","inputSchema":{"properties":{"tags":{"type":"array","title":"\ud83d"}},"required":null}}]}`
	})
	oneLine := serverScript(func(request *jsonrpc.Message) string { return strings.Replace(script(request), "\n", "", 1) })
	file := e2etest.WriteServers(r, `{"servers":[{"server_label":"notes",NOTES},
		{"server_label":"My Tracker","server_url":"https://tracker.example/mcp","require_approval":{"never":["search"]},"allowed_tools":{"read_only":true}}]}`,
		"scripted", oneLine.listen(t))
	for _, flags := range [][]string{{}, {"--azure"}} {
		result := r.Run(append([]string{"hosted", "tools", "--servers", file}, flags...)...)
		e2etest.WantText(t, result.Stderr, `"My Tracker" is called "My_Tracker"`)
		wantJSON(t, result.Stdout, `[
			{"type":"function","name":"notes__a","strict":false,"parameters":{"type":"object","properties":{}}},
			{"type":"function","name":"notes__b","description":"cut \ufffd","strict":false,
			 "parameters":{"type":"object","properties":{"tags":{"type":"array","title":"\ufffd","items":{}}}}},
			{"type":"mcp","server_label":"My_Tracker","server_url":"https://tracker.example/mcp",
			 "allowed_tools":{"read_only":true},"require_approval":{"never":{"tool_names":["search"]}}}]`)
	}
}

func TestHostedCutsAnOutputToTheProvidersLimit(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	script := serverScript(func(request *jsonrpc.Message) string {
		if request.Method == jsonrpc.ListTools {
			return resultLine(`{"tools":[{"name":"read"}]}`)
		}
		return textResultLine(strings.Repeat("x", 10_485_761))
	})
	file := e2etest.WriteServers(r, `{"servers":[{"server_label":"notes",NOTES,"require_approval":"never"}]}`, "scripted", script.listen(t))
	var answer struct {
		Input []struct {
			Output string `json:"output"`
		} `json:"input"`
	}
	hosted := r.Command("hosted", "answer", "--servers", file)
	hosted.Stdin = strings.NewReader(e2etest.HostedResponse("resp_1", e2etest.FunctionItem("a", "notes__read", "")))
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute) // the race detector is slow on so much text
	defer cancel()
	result, err := r.Rig.Run(ctx, hosted)
	r.Check(err)
	r.Check(json.Unmarshal([]byte(result.Stdout), &answer))
	if output := answer.Input[0].Output; len(output) != 10_485_760 || !strings.Contains(output[len(output)-200:], "left out") {
		t.Errorf("%d characters, ending in %s", len(output), output[len(output)-200:])
	}
}

func TestHostedAnswersOnlyWithARequestThatTheAPITakes(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	process := e2etest.StartHosted(r)
	response := func(fields string, items ...string) string {
		return `{"id":"resp_1",` + fields + `,"output":[` + strings.Join(items, ",") + `]}`
	}
	before, unasked := len(r.Fake.Messages()), approvalItem("z", "unasked")
	for input, reason := range map[string]string{
		response(`"store":false`, unasked):                                           "--own-history",
		response(`"status":"queued"`):                                                "still queued",
		response(`"status":"in_progress"`, unasked):                                  "still in_progress",
		response(`"status":"cancelled"`, unasked):                                    "cancelled",
		response(`"status":"failed","error":{"message":"The model is busy"}`):        "The model is busy",
		response(`"status":"incomplete","incomplete_details":{"reason":"too_long"}`): "too_long",
		`{"id":"run_1","object":"thread.run","status":"expired"}`:                    "expired",
	} {
		e2etest.WantText(t, process.Answer(input), `"code":"INVALID_ARGUMENT"`, reason)
	}
	if len(r.Fake.Messages()) != before {
		t.Error("somebody was asked")
	}
	wantJSON(t, process.Answer(response(`"store":false,"status":"completed","error":null`)), `{"input":[]}`)

	const approved = `"input":[{"type":"mcp_approval_response","approval_request_id":"a","approve":true}]}`
	wanted := approvalItem("a", "wanted")
	process.Feed(response(`"conversation":{"id":"conv_1"},"store":true`, wanted))
	r.Tap(r.Card("wanted"), "Approve")
	wantJSON(t, process.NextLine(), `{"conversation":"conv_1",`+approved)
	wantJSON(t, process.Answer(response(`"conversation":null`, wanted)), `{"previous_response_id":"resp_1",`+approved)
	wantJSON(t, r.Feed(response(`"store":false`, wanted), "hosted", "answer", "--own-history").Stdout, `{`+approved)
}
