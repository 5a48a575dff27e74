package upstream

import (
	"context"
	"errors"
	"io"
	"time"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// A server is closed in steps: the end of its input, SIGTERM, and SIGKILL. They add up
// to less than the two seconds that clients wait for their server.
const (
	answerGrace = time.Second
	signalGrace = 400 * time.Millisecond
)

// stream speaks MCP's stdio transport: one message a line.
type stream struct {
	toServer   io.WriteCloser
	fromServer io.ReadCloser
	filter     stdoutFilter
	drained    chan struct{}
}

// Attach connects to a server through its input and output. Tests use it for a server in their own process.
func Attach(label string, toServer io.WriteCloser, fromServer io.ReadCloser, warn Warn) *Upstream {
	u := newUpstream(label, warn)
	u.transport = newStream(label, toServer, fromServer, warn)
	return u
}

func newStream(label string, toServer io.WriteCloser, fromServer io.ReadCloser, warn Warn) *stream {
	s := &stream{toServer: toServer, fromServer: fromServer, drained: make(chan struct{})}
	s.filter.log = func(text []byte) {
		text = jsonrpc.Trim(text)
		if len(text) > 0 {
			warn("server %q printed: %s", label, text[:min(len(text), maxLogBytes)])
		}
	}
	return s
}

func (s *stream) read(receive receiver) error {
	defer close(s.drained)
	defer s.filter.end()
	s.filter.receive = receive
	_ = jsonrpc.ReadLines(s.fromServer, func(line []byte) bool { // however it ends, the server is gone
		s.filter.line(line)
		return true
	})
	return errors.New("closed its output")
}

func (s *stream) write(_ context.Context, message *jsonrpc.Message) {
	s.filter.noteSent(message)
	if err := jsonrpc.WriteLine(s.toServer, message.Raw); err != nil {
		// A server that takes no more input has ended for us. Its last words may still be on the way.
		closesWithin(signalGrace, s.drained)
		s.fromServer.Close()
	}
}

func (s *stream) close(flush flusher) {
	s.endInput(flush, s.drained)
	s.fromServer.Close()
}

// endInput tells the server that nothing more comes, and gives it a moment to finish.
func (s *stream) endInput(flush flusher, finished <-chan struct{}) bool {
	deadline := time.Now().Add(answerGrace)
	flush(answerGrace)
	s.toServer.Close()
	return closesWithin(time.Until(deadline), finished)
}

// closesWithin reports whether done is closed in time.
func closesWithin(limit time.Duration, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}
