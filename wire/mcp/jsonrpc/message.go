// Package jsonrpc reads and writes JSON-RPC messages without decoding what they carry,
// so that a relay changes nothing that it does not police.
package jsonrpc

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/fault"
)

// MaxBytes is the size limit of one message.
const MaxBytes = 64 << 20

// The methods that are not simply relayed.
const (
	Initialize   = "initialize"
	Initialized  = "notifications/initialized"
	CallTool     = "tools/call"
	ListTools    = "tools/list"
	ToolsChanged = "notifications/tools/list_changed"
	Cancelled    = "notifications/cancelled"
	Progress     = "notifications/progress"
)

// Message is one JSON-RPC message. Its fields share memory with the text it was parsed from.
type Message struct {
	// Raw is the whole message, with no line break in it.
	Raw []byte
	// ID is nil when absent or null.
	ID jsontext.Value
	// Method is empty in a response.
	Method                string
	Params, Result, Error jsontext.Value
	// Versioned tells a message from a JSON log line, which lacks "jsonrpc":"2.0".
	Versioned bool
}

// IsRequest reports whether the sender awaits a response.
func (m *Message) IsRequest() bool { return m.Method != "" && m.ID != nil }

// IsResponse reports whether the message answers a request.
func (m *Message) IsResponse() bool { return m.Method == "" && (m.Result != nil || m.Error != nil) }

// ErrTooLarge is the refusal of a message longer than MaxBytes.
func ErrTooLarge() error { return fault.New(fault.LimitExceeded, "it is larger than 64 MiB") }

// Parse reads the envelope of a message. With an error comes as much as could be read, so that
// whoever waits for the message can be told.
func Parse(text []byte) (*Message, error) {
	text = Trim(text)
	if len(text) > MaxBytes {
		return salvage(text), ErrTooLarge()
	}
	// Some programs end a line at a lone CR, and would read a message nested after one as their own.
	if bytes.IndexByte(text, '\r') >= 0 || bytes.IndexByte(text, '\n') >= 0 {
		compact := jsontext.Value(text).Clone()
		if err := compact.Compact(); err != nil {
			return salvage(text), err
		}
		text = compact
	}
	message, err := envelope(text)
	if err != nil {
		return salvage(text), err
	}
	return message, nil
}

// Trim drops the white space around a message, and the byte order mark that some runtimes write first.
func Trim(text []byte) []byte {
	return bytes.Trim(bytes.TrimPrefix(text, []byte("\uFEFF")), space)
}

func envelope(text []byte) (*Message, error) {
	members, err := Pick(text, "id", "method", "params", "result", "error", "jsonrpc")
	message := &Message{
		Raw: text, Params: members[2], Result: members[3], Error: members[4], Versioned: string(members[5]) == `"2.0"`,
	}
	id, method := members[0], members[1]
	if Key(id) != "" {
		message.ID = id
	}
	var readable bool
	message.Method, readable = Text(method)
	switch {
	case err != nil:
	case id != nil && message.ID == nil && id.Kind() != 'n':
		err = errors.New("its id is neither a string nor an integer")
	case method != nil && (!readable || message.Method == ""):
		err = errors.New("its method is not a name")
	case method == nil && !message.IsResponse():
		err = errors.New("it has no method, result or error")
	}
	return message, err
}

// edge is how much of each end of an unreadable message is searched. Encoders put the id first or last.
const edge = 1024

var (
	trailingID      = lazyRegexp(`,\s*"id"\s*:\s*(0|-?[1-9]\d*|"[^"\\]*")\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?}$`)
	trailingVersion = lazyRegexp(`"jsonrpc"\s*:\s*"2\.0"\s*(?:,\s*"id"\s*:[^{}]*)?}$`)
	leadingAnswer   = lazyRegexp(`^{[^{\[]*"(?:result|error)"\s*:`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func salvage(text []byte) *Message {
	head, tail := text[:min(len(text), edge)], text[max(0, len(text)-edge):]
	found, _ := envelope(bytes.TrimRight(head, "0123456789")) // half of a number would be another id
	message := &Message{ID: found.ID, Method: found.Method, Versioned: found.Versioned || trailingVersion().Match(tail)}
	if match := trailingID().FindSubmatch(tail); message.ID == nil && match != nil && Key(match[1]) != "" {
		message.ID = slices.Clip(match[1])
	}
	if leadingAnswer().Match(head) {
		message.Result = jsontext.Value("null")
	}
	return message
}

// Key is equal for two spellings of one id or progress token, and empty for a value that is neither.
func Key(id jsontext.Value) string {
	if text, ok := Text(id); ok {
		return `"` + text
	}
	if id.Kind() != '0' {
		return ""
	}
	if !bytes.ContainsAny(id, ".eE") {
		return string(id)
	}
	number, err := strconv.ParseFloat(string(id), 64)
	if err != nil || number != math.Trunc(number) {
		return ""
	}
	return strconv.FormatFloat(number, 'f', 0, 64)
}

// Error codes of JSON-RPC.
const (
	CodeParse          = -32700
	CodeInvalidRequest = -32600
	CodeNoMethod       = -32601
	CodeInternal       = -32603
	CodeInvalidParams  = -32602

	// Protocol version 2026-07-28 refuses a request with these before it runs.
	CodeHeaderMismatch    = -32020
	CodeMissingCapability = -32021
	CodeUnknownVersion    = -32022
)

// Code is the code of an error object, or 0.
func Code(failure jsontext.Value) int {
	code, _ := strconv.Atoi(string(Member(failure, "code")))
	return code
}

// NewRequest makes a request, or a notification if id is nil. Both values must be compact JSON.
func NewRequest(id jsontext.Value, method string, params jsontext.Value) *Message {
	raw := []byte(`{"jsonrpc":"2.0",`)
	if id != nil {
		raw = fmt.Appendf(raw, `"id":%s,`, id)
	}
	raw = fmt.Appendf(raw, `"method":%s,"params":%s}`, Quote(method), params)
	return &Message{Raw: raw, ID: id, Method: method, Params: params, Versioned: true}
}

// NewResult makes a successful response.
func NewResult(id, result jsontext.Value) *Message {
	raw := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":%s}`, id, result)
	return &Message{Raw: raw, ID: id, Result: result, Versioned: true}
}

// NewError makes an error response. A nil id is written as null.
func NewError(id jsontext.Value, code int, text string) *Message {
	failure := fmt.Appendf(nil, `{"code":%d,"message":%s}`, code, Quote(text))
	raw := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":%s}`, id.String(), failure)
	return &Message{Raw: raw, ID: id, Error: failure, Versioned: true}
}

// Keys of _meta that stand in for the handshake from protocol version 2026-07-28 on.
const (
	MetaVersion      = "io.modelcontextprotocol/protocolVersion"
	MetaClient       = "io.modelcontextprotocol/clientInfo"
	MetaCapabilities = "io.modelcontextprotocol/clientCapabilities"
)

// Version is the protocol version that a request names in its _meta. It is empty after a handshake.
func Version(meta jsontext.Value) string { return MemberText(meta, MetaVersion) }
