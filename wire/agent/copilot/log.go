package copilot

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proceed-mcp/wire/agent"
)

// logRecord is a line of a session's log.
type logRecord struct {
	Type string `json:"type"`
	Data struct {
		Content  string `json:"content"`
		Message  string `json:"message"`
		AllowAll bool   `json:"allowAllPermissions"`
	} `json:"data"`
}

// visitLog visits the records of the given types.
func visitLog(path string, visit func(logRecord), types ...string) {
	for line := range (&agent.Tail{Path: path}).NewLines() {
		for _, wanted := range types {
			if !bytes.Contains(line[:min(len(line), 64)], []byte(wanted)) {
				continue
			}
			if record, _ := agent.ReadRecord[logRecord](line, wanted); record.Type == wanted {
				visit(record)
			}
		}
	}
}

// allowsAll reads the session's mode. Copilot CLI sends its permission event even where it would not prompt.
// A wrong answer does no harm: the person is then asked, in the chat or at the desk.
func allowsAll(e *agent.Event) (all bool) {
	prompted := false
	read := func() {
		visitLog(e.Transcript, func(record logRecord) {
			if record.Type == "user.message" {
				prompted = true
			} else {
				all = record.Data.AllowAll
			}
		}, "session.permissions_changed", "session.resume", "user.message")
	}
	read()
	// A session's first call can come before its log is written.
	if _, err := os.Stat(filepath.Dir(e.Transcript)); !prompted && !all && err == nil {
		awaitLog(e)
		read()
	}
	return all
}

// awaitLog waits for the log, which lags behind, to reach its record of this very event.
func awaitLog(e *agent.Event) {
	const longest, pause = 2 * time.Second, 20 * time.Millisecond
	stamp, log := e.Member("timestamp"), agent.Tail{Path: e.Transcript}
	for start := time.Now(); stamp != nil && !log.Finds(`"timestamp":`+string(stamp)) && time.Since(start) < longest; {
		time.Sleep(pause)
	}
}

// lastWords also counts the replies from the chat that have come in a row.
func lastWords(e *agent.Event) (message string, replies int) {
	awaitLog(e)
	visitLog(e.Transcript, func(record logRecord) {
		switch {
		case record.Type == "assistant.message":
			message = cmp.Or(record.Data.Content, message)
		case strings.Contains(record.Data.Content, agent.ReplyMark):
			message, replies = "", replies+1
		default:
			message, replies = "", 0
		}
	}, "assistant.message", "user.message")
	return message, replies
}

// awaitFailure reads what follows the log's record of this error. The next error has a hook of its own.
func awaitFailure(ctx context.Context, e *agent.Event) {
	const longestRetry = 10 * time.Minute
	stamp, begun := []byte(`"timestamp":`+string(e.Member("timestamp"))), false
	agent.Recent(e.Transcript).Await(ctx, longestRetry, func(line []byte) bool {
		if !begun {
			begun = bytes.Contains(line, stamp)
			return false
		}
		record, _ := agent.ReadRecord[logRecord](line, `"type"`)
		if record.Type == "session.error" {
			e.Kind, e.Cause = agent.TurnFailed, record.Data.Message
		}
		ends := []string{"session.error", "hook.start", "assistant.message", "user.message", "abort"}
		return slices.Contains(ends, record.Type)
	})
}
