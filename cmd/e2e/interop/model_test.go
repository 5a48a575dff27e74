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
type toolCall struct{ Namespace, Name, Input string }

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

func (m *scriptedModel) next(request string) (id, text string, call *toolCall) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.serial++
	text = "Nothing to say"
	if strings.Contains(request, m.marker) && strings.Contains(request, m.task) {
		m.heard, text = append(m.heard, request), turnEnd(m.task)
		if len(m.queue) > 0 {
			call, m.queue = &m.queue[0], m.queue[1:]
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
	w.Header().Set("Content-Type", "text/event-stream")
	events := speak(m.next(string(request)))
	m.answering.RLock()
	defer m.answering.RUnlock()
	for _, event := range events {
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
	block, delta, stop := `{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%q}`, text), "end_turn"
	if call != nil {
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":%q,"input":{}}`, id, call.Name)
		delta, stop = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, call.Input), "tool_use"
	}
	return []string{
		`{"type":"message_start","message":{"id":"msg_` + id + `","type":"message","role":"assistant","model":"scripted","content":[],"usage":{"input_tokens":1,"output_tokens":1}}}`,
		`{"type":"content_block_start","index":0,"content_block":` + block + `}`,
		`{"type":"content_block_delta","index":0,"delta":` + delta + `}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"` + stop + `"},"usage":{"output_tokens":1}}`,
		`{"type":"message_stop"}`,
	}
}

func responsesEvents(id, text string, call *toolCall) []string {
	item := fmt.Sprintf(`{"type":"message","id":"msg_%s","role":"assistant","content":[{"type":"output_text","text":%q}]}`, id, text)
	if call != nil {
		namespace := ""
		if call.Namespace != "" {
			namespace = fmt.Sprintf(`"namespace":%q,`, call.Namespace)
		}
		item = fmt.Sprintf(`{"type":"function_call","call_id":"call_%s",%s"name":%q,"arguments":%q}`, id, namespace, call.Name, call.Input)
	}
	return []string{
		`{"type":"response.created","response":{"id":"resp_` + id + `"}}`,
		`{"type":"response.output_item.done","item":` + item + `}`,
		`{"type":"response.completed","response":{"id":"resp_` + id + `"}}`,
	}
}

func chatEvents(id, text string, call *toolCall) []string {
	delta, stop := fmt.Sprintf(`"content":%q`, text), "stop"
	if call != nil {
		delta = fmt.Sprintf(`"tool_calls":[{"index":0,"id":"call_%s","type":"function","function":{"name":%q,"arguments":%q}}]`, id, call.Name, call.Input)
		stop = "tool_calls"
	}
	return []string{
		`{"id":"chat_` + id + `","choices":[{"index":0,"delta":{"role":"assistant",` + delta + `},"finish_reason":"` + stop + `"}]}`,
		`[DONE]`,
	}
}

func geminiEvents(_, text string, call *toolCall) []string {
	part := fmt.Sprintf(`{"text":%q}`, text)
	if call != nil {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, call.Name, call.Input)
	}
	return []string{`{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}]}`}
}
