package claude

import (
	"bytes"
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/agent"
)

// transcriptOf is the log of the session, or of one of its subagents.
func transcriptOf(e *agent.Event, subagent string) string {
	if subagent == "" {
		return e.Transcript
	}
	return filepath.Join(strings.TrimSuffix(e.Transcript, ".jsonl"), "subagents", "agent-"+subagent+".jsonl")
}

// logLag is more than Claude Code takes to write its log.
const logLag = 400 * time.Millisecond

// lastWords waits for the log to end in a call, since until then its last words may be about an earlier one.
func lastWords(transcript string) (words string) {
	type record struct {
		Type    string `json:"type"`
		Message struct {
			Content jsontext.Value `json:"content"`
		} `json:"message"`
	}
	type block struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	log, endsInCall := agent.Recent(transcript), false
	for start := time.Now(); log.Size() > 0 && time.Since(start) < logLag; time.Sleep(logLag / 20) {
		for line := range log.NewLines() {
			entry, ok := agent.ReadRecord[record](line, `"message":`)
			if !ok {
				continue
			}
			blocks, _ := agent.ReadRecord[[]block](entry.Message.Content, `"type"`)
			if entry.Type == "user" && (len(blocks) == 0 || blocks[0].Type != "tool_result") {
				words = "" // A new turn has begun.
			}
			endsInCall = false
			for _, b := range blocks {
				endsInCall = b.Type == "tool_use"
				if entry.Type == "assistant" && b.Type == "text" {
					words = b.Text
				}
			}
		}
		if endsInCall {
			return words
		}
	}
	return ""
}

// awaitStop notices a turn that the guard has stopped, after which Claude Code runs no hook.
func awaitStop(ctx context.Context, e *agent.Event) {
	const longestStart = 10 * time.Second
	e.Kind = agent.Ignored
	log, prompt := agent.Recent(e.Transcript), []byte(`"promptId":"`+e.Text("prompt_id")+`"`)
	if !log.Await(ctx, longestStart, func(line []byte) bool { return bytes.Contains(line, prompt) }) {
		return
	}
	log.Await(ctx, agent.LongestSilence, func(line []byte) bool {
		has := func(sign string) bool { return bytes.Contains(line, []byte(sign)) }
		if has(`"type":"hook_stopped_continuation"`) {
			e.Kind = agent.TurnStopped
			return true
		}
		return has(`"subtype":"turn_duration"`) || has(`"promptId":"`) && !bytes.Contains(line, prompt)
	})
}
