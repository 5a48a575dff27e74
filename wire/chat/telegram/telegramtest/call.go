package telegramtest

import (
	"io"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const maxUpload = 50 << 20

// Call is one request that the bot made. It enters the log when it arrives.
type Call struct {
	Index       int // its place in the log of all calls
	Method      string
	Params      map[string]string // nested values stay JSON, whichever encoding carried them
	At          time.Time         // on the real clock
	Status      int               // 0 while it is open, and if it was never carried out or refused
	Description string            // why it was refused
	Injected    bool              // a Fault was applied to it

	document *Document
}

// Int is a parameter as a number, or 0.
func (c Call) Int(name string) int64 {
	n, _ := strconv.ParseInt(c.Params[name], 10, 64)
	return n
}

// File is the content of the file that it uploads, if any.
func (c Call) File() []byte {
	if c.document == nil {
		return nil
	}
	return c.document.Content
}

func (c Call) flag(name string) bool { return c.Params[name] == "true" || c.Params[name] == "1" }

// nested reads a parameter that holds JSON, if it is there.
func (c Call) nested(name string, into any) error {
	if raw := c.Params[name]; raw != "" && json.Unmarshal([]byte(raw), into) != nil {
		return badRequest("can't parse %s JSON object", name)
	}
	return nil
}

// Calls lists the calls to a method, or all calls if method is empty, oldest first.
func (s *Server) Calls(method string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool { return method != "" && c.Method != method })
}

// Count is len(Calls(method)), in constant time.
func (s *Server) Count(method string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if method == "" {
		return len(s.calls)
	}
	return s.counts[method]
}

// CountFaulted counts the calls to a method that met a Fault.
func (s *Server) CountFaulted(method string) int {
	return len(slices.DeleteFunc(s.Calls(method), func(c Call) bool { return !c.Injected }))
}

// Refusals lists the calls that earned a 400 by what they held, with no Fault applied.
// It leaves out two that a bot cannot avoid, and that do no harm: an edit that changed nothing,
// and a late or second answer to a real tap, which comes again if the bot stopped before confirming it.
func (s *Server) Refusals() []Call {
	calls := s.Calls("")
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(calls, func(c Call) bool {
		staleToast := s.queries[c.Params["callback_query_id"]] != nil && strings.Contains(c.Description, "too old")
		return c.Injected || c.Status != http.StatusBadRequest || staleToast || strings.Contains(c.Description, "not modified")
	})
}

func (s *Server) record(call Call) Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	call.Index, call.At = len(s.calls), time.Now()
	s.calls = append(s.calls, call)
	s.counts[call.Method]++
	s.notify()
	return call
}

// readParams takes parameters from the query and from a JSON, form or multipart body.
func (c *Call) readParams(r *http.Request) error {
	c.Params = map[string]string{}
	if err := r.ParseForm(); err != nil {
		return err
	}
	for name := range r.Form {
		c.Params[name] = r.Form.Get(name)
	}
	// Until the body is read to its end, net/http does not notice a client that leaves.
	defer func() { _, _ = io.Copy(io.Discard, r.Body) }()
	switch kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); {
	case r.ContentLength == 0:
		return nil
	case kind == "application/json":
		return c.readJSON(r.Body)
	case kind == "multipart/form-data":
		return c.readMultipart(r)
	}
	return nil
}

func (c *Call) readJSON(body io.Reader) error {
	var fields map[string]jsontext.Value
	if err := json.UnmarshalRead(body, &fields); err != nil {
		return err
	}
	for name, value := range fields {
		text := []byte(value)
		if value.Kind() == '"' {
			text, _ = jsontext.AppendUnquote(nil, value) // already validated
		}
		c.Params[name] = string(text)
	}
	return nil
}

func (c *Call) readMultipart(r *http.Request) error {
	parts, err := r.MultipartReader()
	if err != nil {
		return err
	}
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a body cut short.
			return nil
		}
		if err != nil {
			return err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		if part.FileName() == "" {
			c.Params[part.FormName()] = string(content)
		} else {
			c.document = &Document{Name: part.FileName(), Content: content}
		}
	}
}

// splitPath reads /bot<token>/<method>.
func splitPath(path string) (token, method string, ok bool) {
	rest, ok := strings.CutPrefix(path, "/bot")
	if !ok {
		return "", "", false
	}
	return strings.Cut(rest, "/")
}
