package hook

import (
	"bytes"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// copilotRecord is a line of a session's log.
type copilotRecord struct {
	Type string `json:"type"`
	Data struct {
		Content  string `json:"content"`
		AllowAll bool   `json:"allowAllPermissions"`
	} `json:"data"`
}

// copilotRecords visits the records of the given types.
func copilotRecords(path string, visit func(copilotRecord), types ...string) {
	for line := range (&tail{path: path}).newLines() {
		for _, wanted := range types {
			var record copilotRecord
			if bytes.Contains(line[:min(len(line), 64)], []byte(wanted)) && json.Unmarshal(line, &record, jsontext.AllowInvalidUTF8(true)) == nil && record.Type == wanted {
				visit(record)
			}
		}
	}
}

// copilotAllowsAll reads the session's mode. Copilot CLI sends its permission event even where it would not prompt.
// A wrong answer does no harm: the person is then asked, in the chat or at the desk.
func copilotAllowsAll(e *event) (all bool) {
	prompted := false
	read := func() {
		copilotRecords(e.transcript, func(record copilotRecord) {
			if record.Type == "user.message" {
				prompted = true
			} else {
				all = record.Data.AllowAll
			}
		}, "session.permissions_changed", "session.resume", "user.message")
	}
	read()
	// A session's first call can come before its log is written.
	if _, err := os.Stat(filepath.Dir(e.transcript)); !prompted && !all && err == nil {
		awaitCopilotLog(e)
		read()
	}
	return all
}

// awaitCopilotLog waits for the log, which lags behind, to reach its record of this very event.
func awaitCopilotLog(e *event) {
	const longest, pause = 2 * time.Second, 20 * time.Millisecond
	stamp, log := e.member("timestamp"), tail{path: e.transcript}
	for start := time.Now(); stamp != nil && !log.finds(`"timestamp":`+string(stamp)) && time.Since(start) < longest; {
		time.Sleep(pause)
	}
}
