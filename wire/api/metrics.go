package api

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/link"
)

// answerBuckets are in seconds.
var answerBuckets = [...]float64{1, 5, 15, 60, 300, 900, 3600, 4 * 3600, 24 * 3600}

// Outcomes counts how questions have ended since the broker started. The zero value is ready.
type Outcomes struct {
	mu           sync.Mutex
	byResolution map[approval.Resolution]int
	// The rest is about the questions that a person answered.
	within   [len(answerBuckets)]int
	answered int
	seconds  float64
}

// Count takes a question that has ended.
func (o *Outcomes) Count(request *approval.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byResolution == nil {
		o.byResolution = map[approval.Resolution]int{}
	}
	outcome := request.Outcome
	o.byResolution[outcome.Resolution]++
	if outcome.By == "" || outcome.By == approval.ByRule || outcome.By == approval.ByGrant ||
		outcome.Follows != (approval.ID{}) {
		return
	}
	seconds := max(0, outcome.At.Sub(request.CreatedAt).Seconds())
	o.answered, o.seconds = o.answered+1, o.seconds+seconds
	for i, limit := range answerBuckets {
		if seconds <= limit {
			o.within[i]++
		}
	}
}

func (o *Outcomes) write(text io.Writer) {
	o.mu.Lock()
	defer o.mu.Unlock()
	describe(text, "proceed_outcomes_total", "counter", "Questions that have ended.")
	for _, resolution := range []approval.Resolution{
		approval.Approved, approval.Rejected, approval.Responded, approval.Expired, approval.Cancelled,
	} {
		fmt.Fprintf(text, "proceed_outcomes_total{resolution=%q} %d\n", resolution, o.byResolution[resolution])
	}
	describe(text, "proceed_answer_seconds", "histogram", "Time from a question to a person's answer.")
	for i, limit := range answerBuckets {
		fmt.Fprintf(text, "proceed_answer_seconds_bucket{le=%q} %d\n",
			strconv.FormatFloat(limit, 'f', -1, 64), o.within[i])
	}
	fmt.Fprintf(text, "proceed_answer_seconds_bucket{le=\"+Inf\"} %d\n", o.answered)
	fmt.Fprintf(text, "proceed_answer_seconds_sum %.3f\nproceed_answer_seconds_count %d\n", o.seconds, o.answered)
}

func (a *api) metrics(w http.ResponseWriter, request *http.Request, _ *caller) {
	health, err := a.Control.Health(request.Context())
	if err != nil {
		fail(w, err)
		return
	}
	var text strings.Builder
	describe(&text, "proceed_pending_requests", "gauge", "Questions that wait for an answer.")
	fmt.Fprintf(&text, "proceed_pending_requests %d\n", health.Pending)
	a.Outcomes.write(&text)
	describe(&text, "proceed_chat_up", "gauge", "Whether a chat can reach people.")
	for _, chat := range health.Channels {
		up := 0
		if chat.State == link.ChannelOK {
			up = 1
		}
		if chat.State != link.ChannelNoToken || chat.Paired {
			fmt.Fprintf(&text, "proceed_chat_up{chat=%q} %d\n", chat.Name, up)
		}
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = io.WriteString(w, text.String()) // the caller has gone
}

func describe(text io.Writer, name, kind, help string) {
	fmt.Fprintf(text, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
}
