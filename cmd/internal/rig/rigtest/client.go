package rigtest

import (
	"os/exec"
	"testing"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

// Client is an MCP client on a server process.
type Client struct {
	*rig.Client
	tb testing.TB
}

// MCP opens a client on `proceed-mcp mcp` with args, under the newest protocol version.
func (r *Rig) MCP(args ...string) *Client {
	r.tb.Helper()
	return r.Connect(r.Command(append([]string{"mcp"}, args...)...), rig.ClientOptions{})
}

// Connect opens a client on a prepared command.
func (r *Rig) Connect(cmd *exec.Cmd, options rig.ClientOptions) *Client {
	r.tb.Helper()
	return &Client{Client: must(r.Rig.Connect(r.tb.Context(), cmd, options))(r.tb), tb: r.tb}
}

// Call calls a tool and waits for its result, which may have isError set.
func (c *Client) Call(tool string, arguments any) rig.Answer {
	c.tb.Helper()
	return c.Begin(tool, arguments).Answer()
}

// Prepare calls prepare_approval, which must succeed.
func (c *Client) Prepare() rig.Answer {
	c.tb.Helper()
	prepared := c.Call("prepare_approval", struct{}{})
	if prepared.Handle == "" {
		c.tb.Fatalf("prepare_approval: %s", prepared.Text)
	}
	return prepared
}

// Ask begins request_approval.
func (c *Client) Ask(question rig.Question) *Pending { return c.Begin("request_approval", question) }

// Get begins get_approval.
func (c *Client) Get(request rig.Ref) *Pending { return c.Begin("get_approval", request) }

// Begin calls a tool without waiting.
func (c *Client) Begin(tool string, arguments any) *Pending {
	return &Pending{Pending: c.Client.Begin(c.tb.Context(), tool, arguments), tb: c.tb}
}

// Pending is a call in flight.
type Pending struct {
	*rig.Pending
	tb testing.TB
}

// Answer waits for the call's result.
func (p *Pending) Answer() rig.Answer {
	p.tb.Helper()
	return must(p.Wait(p.tb.Context()))(p.tb)
}

// Resolved waits for a result with this resolution.
func (p *Pending) Resolved(want approval.Resolution) rig.Answer {
	p.tb.Helper()
	answer := p.Answer()
	if answer.Result.IsError || answer.Resolution != want {
		p.tb.Fatalf("want %s, got %s", want, answer.Text)
	}
	return answer
}

// Failed waits for an error result with this code.
func (p *Pending) Failed(want fault.Code) rig.Answer {
	p.tb.Helper()
	answer := p.Answer()
	if !answer.Result.IsError || answer.Error == nil || answer.Error.Code != want {
		p.tb.Fatalf("want %s, got %s", want, answer.Text)
	}
	return answer
}
