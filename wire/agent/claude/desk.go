package claude

import (
	"maps"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/policy"
	"proceed-mcp/wire/agent"
)

// watchDialog notices "Yes" in the dialog that Claude Code shows beside the hook, which it then leaves running.
// The session's record shows that the last dialog has closed; the transcript, that this call has run.
func watchDialog(e *agent.Event, subagent string) agent.DeskCheck {
	call := &loggedCall{log: agent.Tail{Path: transcriptOf(e, subagent)}, tool: e.Tool, open: map[string]bool{}}
	call.input = policy.Canonical(e.Input)
	opened := false
	return func() bool {
		open, known := dialogOpen(e)
		opened = opened || open
		// For a subagent only the transcript counts. Its dialog may not open while its hook runs,
		// so one that closes is another call's.
		return opened && known && !open && subagent == "" || call.finished()
	}
}

// dialogOpen reads the record that Claude Code keeps of each running session.
// known is false without one, as while it is being rewritten.
func dialogOpen(e *agent.Event) (open, known bool) {
	folder := filepath.Join(e.Transcript, "..", "..", "..", "sessions")
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !entry.Type().IsRegular() || filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		var record struct {
			Session string `json:"sessionId"`
			Status  string `json:"status"`
		}
		raw, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		if json.Unmarshal(raw, &record) == nil && record.Session == e.Session {
			open, known = open || record.Status == "waiting", true
		}
	}
	return open, known
}

// loggedCall follows one tool call in Claude Code's log. The event has no call id, so the call is
// found by its tool and input among those of the model's latest message that have no result yet.
type loggedCall struct {
	log     agent.Tail
	tool    string
	input   string
	message string
	// open maps the ids of the candidates to whether their input is the event's.
	open  map[string]bool
	found bool
}

// finished reads what is new, and reports whether the call has its result.
func (c *loggedCall) finished() bool {
	for line := range c.log.NewLines() {
		c.note(line)
	}
	if !c.found && len(c.open) > 0 {
		c.found = true
		// The host may have tidied the input for the event; then every candidate has to finish.
		same := maps.Clone(c.open)
		if maps.DeleteFunc(same, func(_ string, same bool) bool { return !same }); len(same) > 0 {
			c.open = same
		}
	}
	return c.found && len(c.open) == 0
}

func (c *loggedCall) note(line []byte) {
	type record struct {
		Message struct {
			ID      string `json:"id"`
			Content []struct {
				Type     string         `json:"type"`
				ID       string         `json:"id"`
				Name     string         `json:"name"`
				Input    jsontext.Value `json:"input"`
				ResultOf string         `json:"tool_use_id"`
			} `json:"content"`
		} `json:"message"`
	}
	entry, ok := agent.ReadRecord[record](line, `"tool_use`)
	if !ok {
		return
	}
	for _, block := range entry.Message.Content {
		switch {
		case block.Type == "tool_result":
			delete(c.open, block.ResultOf)
		case block.Type == "tool_use" && block.Name == c.tool && !c.found:
			if entry.Message.ID != c.message {
				c.message = entry.Message.ID
				clear(c.open)
			}
			c.open[block.ID] = policy.Canonical(block.Input) == c.input
		}
	}
}
