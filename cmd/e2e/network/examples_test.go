//go:build frameworks && linux

package network_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

const frameworks = "../../../.ci/frameworks/node_modules"

// deployingModel speaks three APIs. It calls the tool once, and then says what it heard of the call.
func deployingModel(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	heard := regexp.MustCompile(`deployed v2|claimed already|Not approved: rejected`).FindString(string(body))
	says, arguments := "I heard: "+heard, `{"version":"v2"}`
	switch path := request.URL.Path; {
	case strings.HasSuffix(path, "/responses"):
		item := fmt.Sprintf(`{"type":"function_call","id":"fc_1","call_id":"call_1","name":"deploy","arguments":%q,"status":"completed"}`, arguments)
		if heard != "" {
			item = fmt.Sprintf(`{"type":"message","id":"m_1","role":"assistant","status":"completed",
				"content":[{"type":"output_text","text":%q,"annotations":[]}]}`, says)
		}
		e2etest.ReplyJSON(w, http.StatusOK, `{"id":"resp_1","created_at":1,"model":"scripted","output":[%s],
			"usage":{"input_tokens":1,"output_tokens":1,"total_tokens":2}}`, item)
	case strings.HasSuffix(path, "/chat/completions"):
		message := fmt.Sprintf(`"tool_calls":[{"id":"call_1","type":"function","function":{"name":"deploy","arguments":%q}}]`, arguments)
		if heard != "" {
			message = fmt.Sprintf(`"content":%q`, says)
		}
		e2etest.ReplyJSON(w, http.StatusOK,
			`{"id":"chat_%d","choices":[{"index":0,"message":{"role":"assistant",%s}}]}`, len(body), message)
	case strings.HasSuffix(path, "/messages"):
		block, stop := `{"type":"tool_use","id":"toolu_1","name":"Bash","input":{}}`, "tool_use"
		delta := fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, `{"command":"./deploy v2"}`)
		if heard != "" {
			block, stop, delta = `{"type":"text","text":""}`, "end_turn", fmt.Sprintf(`{"type":"text_delta","text":%q}`,
				says)
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range [][2]string{
			{"message_start", fmt.Sprintf(`,"message":{"id":"m_%d","role":"assistant","content":[],"usage":{"input_tokens":1}}`, len(body))},
			{"content_block_start", `,"index":0,"content_block":` + block},
			{"content_block_delta", `,"index":0,"delta":` + delta},
			{"content_block_stop", `,"index":0`},
			{"message_delta", `,"delta":{"stop_reason":"` + stop + `"},"usage":{"output_tokens":1}`},
			{"message_stop", ""},
		} {
			fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", event[0], event[1])
		}
	default:
		http.NotFound(w, request)
	}
}

func TestExamplesActOnceOnOneCard(t *testing.T) {
	if outsideJail(t) {
		return
	}
	model := httptest.NewServer(http.HandlerFunc(deployingModel))
	defer model.Close()
	for _, example := range []string{"ci-job.sh", "openai-agents.mjs", "vercel-ai.mjs", "langgraph.mjs",
		"claude-agent-sdk.mjs"} {
		t.Run(example, func(t *testing.T) {
			r, api := rigtest.Listening(t)
			modules, err := filepath.Abs(frameworks)
			r.Check(err)
			r.Check(os.CopyFS(r.Dir, os.DirFS("../../../examples")))
			r.Check(os.Symlink(modules, filepath.Join(r.Dir, "node_modules")))
			r.Check(os.WriteFile(filepath.Join(r.Dir, "deploy"),
				[]byte("#!/bin/sh\necho \"$1\" >> notes; echo \"deployed $1\"\n"), 0o700))
			start := func(run string) *rig.Process {
				cmd := r.Program("node", example, "scripted", "Ship it")
				if example == "ci-job.sh" {
					cmd = r.Program("sh", example, "v2")
				}
				cmd.Env = append(append(cmd.Env, api.Variables()...), "RUN_ID="+run,
					"OPENAI_BASE_URL="+model.URL+"/v1", "OPENAI_API_KEY=made-up", "ANTHROPIC_BASE_URL="+model.URL,
					"ANTHROPIC_API_KEY=made-up",
					"OPENAI_AGENTS_DISABLE_TRACING=1", "LANGSMITH_TRACING=false", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
				cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
				return r.Launch(cmd)
			}
			wantRefused := func(run *rig.Process, heard string) {
				t.Helper()
				if got := r.Wait(run); !strings.Contains(got.Stdout, heard) && (example != "ci-job.sh" ||
					!strings.Contains(got.Stderr, "409")) {
					t.Errorf("want %q, got %v", heard, got)
				}
			}

			killed := start("1")
			card := r.Card("eploy")
			r.Check(syscall.Kill(-killed.Cmd.Process.Pid, syscall.SIGKILL))
			r.Wait(killed)
			again := start("1")
			e2etest.WantNotes(t, r, "")
			r.Tap(card, "Approve")
			e2etest.WantText(t, r.Wait(again).Stdout, "deployed v2")
			wantRefused(start("1"), "claimed already")
			wantOneCard(t, r, "eploy")

			r.Closed(card)
			other := start("2")
			r.Tap(r.Card("eploy"), "Reject")
			wantRefused(other, "rejected")
			e2etest.WantNotes(t, r, "v2\n")
		})
	}
}

func TestExamplesOpenAPIPassesAValidator(t *testing.T) {
	if outsideJail(t) {
		return
	}
	r, api := rigtest.Listening(t)
	served, err := api.Do(t.Context(), http.MethodGet, "/openapi.json", "")
	r.Check(err)
	validator, err := filepath.Abs(frameworks + "/.bin/validate-api")
	r.Check(err)
	for text, want := range map[string]string{served.Text: `"valid": true`,
		strings.Replace(served.Text, `"in": "path"`, `"in": "road"`, 1): `"valid": false`} {
		r.Check(os.WriteFile(filepath.Join(r.Dir, "openapi.json"), []byte(text), 0o600))
		e2etest.WantText(t, r.RunCommand(r.Program(validator, "openapi.json")).Stdout, want)
	}
}
