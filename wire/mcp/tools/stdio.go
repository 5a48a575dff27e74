package tools

import (
	"bytes"
	"io"
	"iter"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	sdkrpc "github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"proceed-mcp/wire/mcp/jsonrpc"
)

const (
	// drainTimeout is how long replies that are owed may take once the input has ended.
	drainTimeout = 500 * time.Millisecond
	// maxUnreadRefusals bounds what a client that sends junk and reads nothing can hold.
	maxUnreadRefusals = 1000
)

// stdio stands between the SDK and the process's streams. Left to itself, the SDK ends the session
// at a line that it cannot parse, or that ends in a space, and drops the replies it owes when the input ends.
type stdio struct {
	nextLine func() ([]byte, bool)
	unread   []byte
	// ended is called when the input has ended, before the owed replies are awaited.
	ended func()

	writing sync.Mutex
	output  io.Writer

	owed, refusing atomic.Int64
	replied        chan struct{}
}

func newStdio(input io.Reader, output io.Writer, ended func()) *stdio {
	// The iterator ends with the input or with the process.
	next, _ := iter.Pull(func(yield func([]byte) bool) { _ = jsonrpc.ReadLines(input, yield) })
	return &stdio{nextLine: next, ended: ended, output: output, replied: make(chan struct{}, 1)}
}

func (s *stdio) Read(buffer []byte) (int, error) {
	for len(s.unread) == 0 {
		line, more := s.nextLine()
		if !more {
			s.ended()
			s.drain()
			return 0, io.EOF
		}
		line = jsonrpc.Trim(line)
		if len(line) > 0 && s.accept(line) {
			s.unread = append(line, '\n') //nolint:gocritic // the line is ours until the next is read
		}
	}
	n := copy(buffer, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// accept answers a line that the SDK would not take. Its words quote nothing, since the line may hold a capability.
func (s *stdio) accept(line []byte) bool {
	code, problem := jsonrpc.CodeInvalidRequest, "the message is over 16 MiB"
	if len(line) < mcp.DefaultMaxLineLength {
		if line[0] == '[' && jsontext.Value(line).IsValid() {
			return true // a batch, which the SDK takes in the protocol versions that have them
		}
		message, err := sdkrpc.DecodeMessage(line)
		// DecodeMessage overlooks text after the message, which the SDK's reader does not.
		if err == nil && jsontext.Value(line).IsValid(jsonrpc.Lenient) {
			if request, ok := message.(*sdkrpc.Request); ok && request.IsCall() {
				s.owed.Add(1)
			}
			return true
		}
		code, problem = jsonrpc.CodeParse, "the line is not one JSON-RPC 2.0 message"
	}
	if salvaged, _ := jsonrpc.Parse(line); !salvaged.IsResponse() && s.refusing.Load() < maxUnreadRefusals {
		refusal := jsonrpc.NewError(salvaged.ID, code, problem).Raw
		s.owed.Add(1)
		s.refusing.Add(1)
		go func() {
			defer s.refusing.Add(-1)
			_ = jsonrpc.WriteLine(s, refusal) // the SDK's own next write reports a closed output
		}()
	}
	return false
}

func (s *stdio) Write(frame []byte) (int, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	n, err := s.output.Write(frame)
	if bytes.HasPrefix(frame, []byte(`{"jsonrpc":"2.0","id":`)) {
		s.owed.Add(-1)
		select {
		case s.replied <- struct{}{}:
		default:
		}
	}
	return n, err
}

func (s *stdio) drain() {
	for timeout := time.After(drainTimeout); s.owed.Load() > 0; {
		select {
		case <-s.replied:
		case <-timeout:
			return
		}
	}
}
