package upstream

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/policy"
	"proceed-mcp/wire/mcp/jsonrpc"
)

const (
	// maxLogBytes is how much of a log line is printed, and the size up to which a message may be a log record.
	maxLogBytes = 16 << 10
	// quoteDelay is how long a message found inside other text waits for the original that a log may be quoting.
	quoteDelay = 100 * time.Millisecond
	// maxSalvages bounds the searches for a broken message, each of which reads to the end of the line.
	maxSalvages = 8
)

// stdoutFilter tells a server's messages from the logs that it prints among them.
type stdoutFilter struct {
	receive receiver
	log     func(text []byte)

	mu sync.Mutex
	// embedded is a message that followed other text on its line. It is held back for quoteDelay,
	// since it may be real, after a log with no line end, or only a log's quote of the next message.
	embedded   *jsonrpc.Message
	unreadable error
	// lastResponse is the last response sent to the server, which its log may quote too.
	lastResponse string
	responseMu   sync.Mutex
}

// line sorts one line of the server's output.
func (f *stdoutFilter) line(line []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	eachMessage(line, func(text []byte, message *jsonrpc.Message, err error) {
		switch {
		case err == nil && isMessage(message):
			f.release(message)
			f.receive(message, nil)
		case err == nil:
			f.log(text)
		default:
			f.search(text)
		}
	})
}

// isMessage is false for a JSON log record, even one that has a message's members beside its level.
func isMessage(message *jsonrpc.Message) bool {
	return message.Versioned && (len(message.Raw) > maxLogBytes || jsonrpc.Member(message.Raw, "level") == nil)
}

// search finds the messages in a line that is not one message, and logs the rest. It takes linear time.
func (f *stdoutFilter) search(line []byte) {
	var rest []byte
	decoder, salvages := new(jsontext.Decoder), 0
	for at := 0; at < len(line); {
		skipped, _, found := bytes.Cut(line[at:], []byte("{"))
		rest, at = append(rest, skipped...), at+len(skipped)
		if !found {
			break
		}
		decoder.Reset(bytes.NewBuffer(line[at:]), jsonrpc.Lenient)
		object, err := decoder.ReadValue()
		size := len(object)
		if err == nil && f.keep(object, at) {
			at += size
			continue
		}
		if err != nil {
			salvages++
			if salvages <= maxSalvages && f.keep(line[at:], at) {
				break // the objects inside a broken message are its data
			}
			size = len(line) - at
			if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
				// A log that was cut off inside a string fails just after the `{"` of the message that follows it.
				size = max(1, int(syntax.ByteOffset)-len(`{"`))
			}
		}
		rest, at = append(rest, line[at:at+size]...), at+size
	}
	f.log(rest)
}

// keep passes on the text at this offset of its line, and reports true, if it is a message.
// A broken one counts if it has an id, since whoever waits for it can then be told.
func (f *stdoutFilter) keep(text []byte, offset int) bool {
	message, err := jsonrpc.Parse(text)
	if !isMessage(message) || err != nil && message.ID == nil || offset > 0 && !f.couldBeSent(message) {
		return false
	}
	f.release(message)
	if offset == 0 {
		f.receive(message, err)
		return true
	}
	if err == nil {
		message, _ = jsonrpc.Parse(bytes.Clone(text)) // the line is not ours to keep
	}
	message.ID = message.ID.Clone()
	f.embedded, f.unreadable = message, err
	time.AfterFunc(quoteDelay, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.embedded == message {
			f.release(nil)
		}
	})
	return true
}

// couldBeSent is false for a message that only a client sends. The server's log is then quoting what it received.
func (f *stdoutFilter) couldBeSent(message *jsonrpc.Message) bool {
	if message.IsResponse() {
		f.responseMu.Lock()
		defer f.responseMu.Unlock()
		return len(message.Raw) > maxLogBytes || message.Raw == nil || policy.Canonical(message.Raw) != f.lastResponse
	}
	namespace, _, _ := strings.Cut(message.Method, "/")
	return slices.Contains([]string{"notifications", "sampling", "elicitation", "roots"}, namespace) &&
		message.Method != jsonrpc.Initialized && message.Method != jsonrpc.Cancelled
}

// noteSent is told of each message for the server.
func (f *stdoutFilter) noteSent(message *jsonrpc.Message) {
	if message.IsResponse() && len(message.Raw) <= maxLogBytes {
		f.responseMu.Lock()
		defer f.responseMu.Unlock()
		f.lastResponse = policy.Canonical(message.Raw)
	}
}

// release passes on the embedded message, unless next is the original of it.
func (f *stdoutFilter) release(next *jsonrpc.Message) {
	embedded := f.embedded
	f.embedded = nil
	if embedded != nil && (next == nil || next.Method != embedded.Method ||
		jsonrpc.Key(next.ID) != jsonrpc.Key(embedded.ID)) {
		f.receive(embedded, f.unreadable)
	}
}

// end is called when the output has ended.
func (f *stdoutFilter) end() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.release(nil)
}
