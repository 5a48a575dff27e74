package codex

import (
	"context"
	"io"
	"os"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/agent"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// sessionFolder reads the start of the transcript's first record.
func sessionFolder(transcript string) string {
	if (&agent.Tail{Path: transcript}).Size() == 0 {
		return ""
	}
	file, err := os.Open(transcript)
	if err != nil {
		return ""
	}
	defer file.Close()
	for tokens := jsontext.NewDecoder(io.LimitReader(file, 8<<10)); ; {
		if _, err := tokens.ReadToken(); err != nil || tokens.StackDepth() == 0 {
			return ""
		}
		if tokens.StackPointer() == "/payload/cwd" {
			value, _ := tokens.ReadValue()
			folder, _ := jsonrpc.Text(value)
			return folder
		}
	}
}

// record is a line of the transcript.
type record struct {
	Payload struct {
		Type     string `json:"type"`
		Role     string `json:"role"`
		Turn     string `json:"turn_id"`
		Reviewer string `json:"approvals_reviewer"`
		Content  []struct {
			Text string `json:"text"`
		} `json:"content"`
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	} `json:"payload"`
}

// reviewsItself reports whether Codex gives its prompts to a reviewer of its own. It does not tell its hooks.
func reviewsItself(transcript string) bool {
	reviewer := ""
	for line := range (&agent.Tail{Path: transcript}).NewLines() {
		if entry, ok := agent.ReadRecord[record](line, `"type":"turn_context"`); ok {
			reviewer = entry.Payload.Reviewer
		}
	}
	return reviewer != "" && reviewer != "user"
}

func lastWords(transcript string) (words string) {
	for line := range agent.Recent(transcript).NewLines() {
		entry, _ := agent.ReadRecord[record](line, `"type":"message"`)
		switch said := entry.Payload; {
		case said.Role == "user":
			words = ""
		case said.Role == "assistant" && len(said.Content) > 0:
			words = said.Content[0].Text
		}
	}
	return words
}

// awaitFailure notices a turn that dies of an error, for which Codex runs no hook.
func awaitFailure(ctx context.Context, e *agent.Event) {
	e.Kind = agent.Ignored
	turn := e.Text("turn_id")
	agent.Recent(e.Transcript).Await(ctx, agent.LongestSilence, func(line []byte) bool {
		entry, _ := agent.ReadRecord[record](line, `"type":"event_msg"`)
		end := entry.Payload
		if end.Turn != turn || end.Type != "task_complete" && end.Type != "turn_aborted" {
			return false
		}
		if end.Error.Message != "" {
			e.Kind, e.Cause = agent.TurnFailed, end.Error.Message
		}
		return true
	})
}
