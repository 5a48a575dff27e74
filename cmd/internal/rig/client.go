package rig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// MCP protocol versions. The newest has no handshake; most clients still speak the one before.
const (
	NewestProtocol    = "2026-07-28"
	HandshakeProtocol = "2025-11-25"
)

// Client is the Go SDK's client on the stdio of a server process. Closing it closes the process's stdin.
type Client struct {
	*mcp.ClientSession
	Process *Process
	// Cancellations holds each notifications/cancelled once it is written. The SDK sends them after the call returns.
	Cancellations *Output
}

type cancellationLog struct {
	io.WriteCloser
	log *Output
}

func (c cancellationLog) Write(frame []byte) (int, error) {
	n, err := c.WriteCloser.Write(frame)
	if bytes.Contains(frame[:min(n, 100)], []byte(`"notifications/cancelled"`)) {
		_, _ = c.log.Write(frame)
	}
	return n, err
}

// ClientOptions has a useful zero value.
type ClientOptions struct {
	Protocol string // the newest if empty
	Handlers *mcp.ClientOptions
}

// Connect launches a prepared stdio MCP server, such as Command("mcp") or Command("gate", ...), and opens a session.
func (r *Rig) Connect(ctx context.Context, cmd *exec.Cmd, options ClientOptions) (*Client, error) {
	replies, stdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd.Stdout = stdout
	process, err := r.Launch(cmd)
	if err = errors.Join(err, stdout.Close()); err != nil {
		return nil, errors.Join(err, replies.Close())
	}
	ctx, cancel := telegramtest.Bounded(ctx)
	defer cancel()
	requests := cancellationLog{WriteCloser: process.Stdin, log: &Output{}}
	transport := &mcp.IOTransport{Reader: replies, Writer: requests, MaxLineLength: -1}
	client := mcp.NewClient(&mcp.Implementation{Name: "rig", Version: "1"}, options.Handlers)
	session, err := client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: options.Protocol})
	if err != nil {
		process.Kill()
		return nil, fmt.Errorf("connecting to %v: %w\nstderr: %s", process, err, process.Stderr)
	}
	return &Client{ClientSession: session, Process: process, Cancellations: requests.log}, nil
}

// Question is the arguments of request_approval.
type Question struct {
	Handle          string   `json:"request_handle,omitempty"`
	Capability      string   `json:"request_capability,omitempty"`
	ClientRequestID string   `json:"client_request_id"`
	Action          string   `json:"action"`
	Context         string   `json:"context"`
	ExpiresIn       int      `json:"expires_in_seconds,omitempty"`
	Choices         []string `json:"choices,omitempty"`
}

// Ref is the arguments of get_approval and cancel_approval, and with DecisionID of acknowledge_approval.
type Ref struct {
	ID         approval.ID `json:"request_id"`
	Capability string      `json:"request_capability"`
	DecisionID string      `json:"decision_id,omitempty"`
}

// Answer is a tool's result. The fields that the five tools return are filled in when Text holds them.
type Answer struct {
	approval.View
	Capability string       `json:"request_capability"`
	Error      *fault.Error `json:"error"`

	Text   string              `json:"-"` // the first text block
	Result *mcp.CallToolResult `json:"-"`
}

// Ref names the request of a result that carries its capability.
func (a Answer) Ref() Ref { return Ref{ID: a.ID, Capability: a.Capability} }

// Question asks for action under the handle that prepare_approval returned.
func (a Answer) Question(action string) Question {
	return Question{Handle: a.Handle, Capability: a.Capability, ClientRequestID: a.ID.String(), Action: action}
}

// Call calls a tool and waits for as long as ctx allows. A result with isError is not an error.
func (c *Client) Call(ctx context.Context, tool string, arguments any) (Answer, error) {
	result, err := c.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return Answer{}, fmt.Errorf("%s: %w", tool, err)
	}
	var answer Answer
	for _, block := range result.Content {
		if text, ok := block.(*mcp.TextContent); ok {
			_ = json.Unmarshal([]byte(text.Text), &answer) // the tools behind a gate return any text
			answer.Text = text.Text
			break
		}
	}
	answer.Result = result
	return answer, nil
}

// Pending is a call in flight.
type Pending struct {
	// Cancel gives up the call, as a client's timeout does.
	Cancel context.CancelFunc

	done   chan struct{}
	answer Answer
	err    error
}

// Begin is Call without the wait.
func (c *Client) Begin(ctx context.Context, tool string, arguments any) *Pending {
	ctx, cancel := context.WithCancel(ctx)
	call := &Pending{Cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(call.done)
		defer cancel()
		call.answer, call.err = c.Call(ctx, tool, arguments)
	}()
	return call
}

// Wait returns what Call would have.
func (p *Pending) Wait(ctx context.Context) (Answer, error) {
	ctx, cancel := telegramtest.Bounded(ctx)
	defer cancel()
	select {
	case <-p.done:
		return p.answer, p.err
	case <-ctx.Done():
		return Answer{}, fmt.Errorf("waiting for a tool's result: %w", ctx.Err())
	}
}
