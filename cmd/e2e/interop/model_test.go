//go:build interop && linux

package interop_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

// toolCall is one step of a scripted model. Input is a JSON object.
type toolCall struct {
	Namespace, Name, Input string
	// Says is what the model says before the call.
	Says string
	// Flagged is the reason for which auto mode's classifier denies the call, if it does.
	Flagged string
	// Held, when set, keeps the model thinking until it is closed.
	Held chan struct{}
	// Fails makes the API refuse this step, and every later one, until the next plan.
	Fails bool
}

const apiError = "Your made-up credit has run out"

// scriptedModel stands in for four model APIs. It makes the queued calls, one a turn, and otherwise ends the turn.
type scriptedModel struct {
	// marker is in the requests of the main conversation, and not in those that name a chat or check a quota.
	marker string

	// answering is locked to make the model think for longer.
	answering sync.RWMutex

	mu     sync.Mutex
	task   string
	queue  []toolCall
	heard  []string
	serial int
}

// plan queues the calls that answer the prompt task.
func (m *scriptedModel) plan(task string, calls ...toolCall) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.task, m.queue = task, calls
}

// allHeard is everything that the agent has sent in the main conversation.
func (m *scriptedModel) allHeard() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return strings.Join(m.heard, "\n")
}

func (m *scriptedModel) hasHeard(text string) bool { return strings.Contains(m.allHeard(), text) }

// lastHeard is the latest request, which holds the whole conversation.
func (m *scriptedModel) lastHeard() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.heard[len(m.heard)-1]
}

// callsLeft counts the planned calls that the agent has not asked for.
func (m *scriptedModel) callsLeft() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.queue)
}

func (m *scriptedModel) next(request string) (id, text string, call *toolCall) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.serial++
	text = "Nothing to say"
	if strings.Contains(request, m.marker) && strings.Contains(request, m.task) {
		m.heard, text = append(m.heard, request), turnEnd(m.task)
		if len(m.queue) > 0 {
			call, text = &m.queue[0], m.queue[0].Says
			if !call.Fails {
				m.queue = m.queue[1:]
			}
		}
	}
	return fmt.Sprint(m.serial), text, call
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var speak func(id, text string, call *toolCall) []string
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/messages"):
		speak = anthropicEvents
	case strings.HasSuffix(path, "/responses"):
		speak = responsesEvents
	case strings.HasSuffix(path, "/chat/completions"):
		speak = chatEvents
	case strings.HasSuffix(path, ":streamGenerateContent"):
		speak = geminiEvents
	case strings.HasSuffix(path, ":generateContent"):
		// Refused, this side request makes Gemini CLI change its model and with it its session id.
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, geminiEvents("", "Nothing to say", nil)[0])
		return
	default:
		http.NotFound(w, r)
		return
	}
	request, _ := io.ReadAll(r.Body)
	id, text, call := m.next(string(request))
	if call != nil && call.Held != nil {
		select {
		case <-call.Held:
		case <-r.Context().Done():
		}
	}
	m.answering.RLock()
	defer m.answering.RUnlock()
	if call != nil && call.Fails {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_, _ = fmt.Fprintf(w, `{"type":"error","error":{"type":"invalid_request_error","message":%q}}`, apiError)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range speak(id, text, call) {
		var head struct {
			Type string `json:"type"`
		}
		if json.Unmarshal([]byte(event), &head) == nil && head.Type != "" {
			_, _ = fmt.Fprintf(w, "event: %s\n", head.Type)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

func turnEnd(task string) string { return "Finished " + strings.ToUpper(task) }

func anthropicEvents(id, text string, call *toolCall) []string {
	events := []string{`{"type":"message_start","message":{"id":"msg_` + id + `","type":"message","role":"assistant",` +
		`"model":"scripted","content":[],"usage":{"input_tokens":1,"output_tokens":1}}}`}
	blocks := 0
	addBlock := func(start, delta string) {
		events = append(events,
			fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, blocks, start),
			fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":%s}`, blocks, delta),
			fmt.Sprintf(`{"type":"content_block_stop","index":%d}`, blocks))
		blocks++
	}
	if text != "" {
		addBlock(`{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%q}`, text))
	}
	stop, verdicts := "end_turn", ""
	if call != nil {
		addBlock(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":%q,"input":{}}`, id, call.Name),
			fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, call.Input))
		stop, verdicts = "tool_use", fmt.Sprintf(`"toolu_%s":{"type":"evaluated","outcome":"not_flagged"}`, id)
		if call.Flagged != "" {
			verdicts = fmt.Sprintf(`"toolu_%s":{"type":"evaluated","outcome":"flagged","explanation":%q}`, id, call.Flagged)
		}
	}
	classifier := `[{"type":"dangerous_tool_use","status":{"type":"available","tool_uses":{` + verdicts + `}}}]`
	return append(events,
		`{"type":"message_delta","delta":{"stop_reason":"`+stop+`","safeguard_results":`+classifier+`},"usage":{"output_tokens":1}}`,
		`{"type":"message_stop"}`)
}

func responsesEvents(id, text string, call *toolCall) []string {
	events := []string{`{"type":"response.created","response":{"id":"resp_` + id + `"}}`}
	addItem := func(format string, args ...any) {
		events = append(events, `{"type":"response.output_item.done","item":`+fmt.Sprintf(format, args...)+`}`)
	}
	if text != "" {
		addItem(`{"type":"message","id":"msg_%s","role":"assistant","content":[{"type":"output_text","text":%q}]}`, id, text)
	}
	if call != nil {
		namespace := ""
		if call.Namespace != "" {
			namespace = fmt.Sprintf(`"namespace":%q,`, call.Namespace)
		}
		addItem(`{"type":"function_call","call_id":"call_%s",%s"name":%q,"arguments":%q}`, id, namespace, call.Name, call.Input)
	}
	return append(events, `{"type":"response.completed","response":{"id":"resp_`+id+`"}}`)
}

func chatEvents(id, text string, call *toolCall) []string {
	delta, stop := fmt.Sprintf(`"content":%q`, text), "stop"
	if call != nil {
		delta += fmt.Sprintf(`,"tool_calls":[{"index":0,"id":"call_%s","type":"function","function":{"name":%q,"arguments":%q}}]`,
			id, call.Name, call.Input)
		stop = "tool_calls"
	}
	return []string{
		`{"id":"chat_` + id + `","choices":[{"index":0,"delta":{"role":"assistant",` + delta + `},"finish_reason":"` + stop + `"}]}`,
		`[DONE]`,
	}
}

func geminiEvents(_, text string, call *toolCall) []string {
	var parts []string
	if text != "" {
		parts = append(parts, fmt.Sprintf(`{"text":%q}`, text))
	}
	if call != nil {
		parts = append(parts, fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, call.Name, call.Input))
	}
	return []string{`{"candidates":[{"content":{"role":"model","parts":[` + strings.Join(parts, ",") + `]},"finishReason":"STOP"}]}`}
}
