// Package tools is the stdio MCP server with the five approval tools.
package tools

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/link"
)

// Adapter translates the five tools into calls to the broker.
type Adapter struct {
	Client  *link.Client
	Version string
	// MaxWait, when set, is how long request_approval waits before it returns pending.
	MaxWait time.Duration

	oneCalls  oneCalls
	handOvers handOvers
}

// Serve speaks MCP until the input closes or ctx ends.
func (a *Adapter) Serve(ctx context.Context, input io.ReadCloser, output io.Writer) error {
	server := mcp.NewServer(&mcp.Implementation{Name: "proceed-mcp", Version: a.Version}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	server.AddTool(prepareTool(), handle(ctx, a.prepare))
	server.AddTool(requestTool(), handle(ctx, a.request))
	server.AddTool(getTool(), handle(ctx, a.get))
	server.AddTool(cancelTool(), handle(ctx, a.cancel))
	server.AddTool(acknowledgeTool(), handle(ctx, a.acknowledge))
	server.AddReceivingMiddleware(listInOrder)

	a.handOvers.output = output
	err := server.Run(ctx, &mcp.IOTransport{Reader: input, Writer: &a.handOvers})
	if err != nil && ctx.Err() == nil {
		// The SDK's error can quote the input, which may hold a capability.
		return fault.New(fault.InvalidArgument, "the MCP session ended on input that is not JSON-RPC, or on closed output; proceed-mcp mcp is for an MCP client to start (see proceed-mcp connect)")
	}
	return nil
}

// listInOrder undoes the SDK's sorting by name: the order of the list is the order of use.
func listInOrder(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			names := Names()
			slices.SortFunc(list.Tools, func(a, b *mcp.Tool) int { return slices.Index(names, a.Name) - slices.Index(names, b.Name) })
		}
		return result, err
	}
}

// call is one tool call. Its context ends when the client cancels it, or once its result is written.
type call struct {
	*mcp.CallToolRequest
	live context.Context
}

// handle decodes a tool's arguments, and turns its errors into results.
func handle[Arguments any](process context.Context, run func(context.Context, call, *Arguments) (*mcp.CallToolResult, error)) mcp.ToolHandler {
	return func(live context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		// The SDK waits for handlers when it stops, and does not cancel them.
		ctx, cancel := context.WithCancel(live)
		defer cancel()
		defer context.AfterFunc(process, cancel)()

		var result *mcp.CallToolResult
		arguments, err := decode[Arguments](request.Params.Arguments)
		if err == nil {
			result, err = run(ctx, call{request, live}, arguments)
		}
		if err != nil {
			return failed(failure{Report: reportOf(err)})
		}
		return result, nil
	}
}

// failure names the request too when the caller has no other way to learn it.
type failure struct {
	fault.Report
	ID         approval.ID `json:"request_id,omitzero"`
	Capability string      `json:"request_capability,omitzero"`
}

func reportOf(err error) fault.Report { return fault.From(err, fault.BrokerUnavailable).Report() }

func failed(body failure) (*mcp.CallToolResult, error) {
	result, err := resultOf(body)
	if err == nil {
		result.IsError = true
	}
	return result, err
}

// resultOf gives the same JSON twice, since some clients pass on only one of the two.
func resultOf[Body any](body Body) (*mcp.CallToolResult, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	return &mcp.CallToolResult{
		Content:           []mcp.Content{&mcp.TextContent{Text: string(encoded)}},
		StructuredContent: jsontext.Value(encoded),
	}, nil
}
