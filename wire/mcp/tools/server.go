// Package tools is the MCP server with the five approval tools.
package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/mcp/names"
)

// Adapter translates the five tools into calls to the broker.
type Adapter struct {
	Client  *link.Client
	Version string
	// MaxWait, when set, is how long request_approval waits before it returns pending.
	MaxWait time.Duration
	// Folder is where the agent works. It is empty for one that comes over a network.
	Folder string

	oneCalls  oneCalls
	handOvers handOvers
}

// Serve speaks MCP until the input closes or ctx ends.
func (a *Adapter) Serve(ctx context.Context, input io.Reader, output io.Writer) error {
	// Waits end with the input. The other calls are short, and are still answered.
	waits, endWaits := context.WithCancel(ctx)
	defer endWaits()
	server := a.newServer(ctx, waits)
	streams := newStdio(input, output, endWaits)
	result := make(chan error, 2)
	go func() {
		result <- server.Run(ctx, &mcp.IOTransport{
			Reader: io.NopCloser(streams), Writer: watched{streams, &a.handOvers},
		})
	}()
	// The SDK would wait for ever on a client that has stopped reading.
	context.AfterFunc(waits, func() { time.AfterFunc(2*drainTimeout, func() { result <- nil }) })
	if err := <-result; err != nil && waits.Err() == nil {
		// The SDK's error can quote the input, which may hold a capability.
		return fault.New(fault.InvalidArgument,
			"the MCP session ended on a batch that it cannot take, or on closed output; send one message a line")
	}
	return nil
}

// newServer makes a server whose waits end with waits, and whose other calls with ctx.
func (a *Adapter) newServer(ctx, waits context.Context) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "proceed-mcp", Version: a.Version}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	server.AddTool(prepareTool(), handle(ctx, a.prepare))
	server.AddTool(requestTool(), handle(waits, a.request))
	server.AddTool(getTool(), handle(ctx, a.get))
	server.AddTool(cancelTool(), handle(ctx, a.cancel))
	server.AddTool(acknowledgeTool(), handle(ctx, a.acknowledge))
	server.AddReceivingMiddleware(listInOrder, refuseUnknownTool)
	return server
}

// refuseUnknownTool does what the SDK would, without quoting the name.
func refuseUnknownTool(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil &&
			!slices.Contains(names.Tools(), call.Params.Name) {
			return nil, &jsonrpc.Error{
				Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown tool %q", shortened(call.Params.Name)),
			}
		}
		return next(ctx, method, request)
	}
}

// listInOrder undoes the SDK's sorting by name: the order of the list is the order of use.
func listInOrder(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			names := names.Tools()
			slices.SortFunc(list.Tools, func(a, b *mcp.Tool) int {
				return slices.Index(names, a.Name) - slices.Index(names, b.Name)
			})
		}
		return result, err
	}
}

// call is one tool call. Its context ends when the client cancels it, or once its result is written.
type call struct {
	*mcp.CallToolRequest
	live context.Context
}

func (c call) clientName() string {
	if info := c.ClientInfo(); info != nil {
		return info.Name
	}
	return ""
}

// errCancelled has the code that JSON-RPC protocols commonly give a cancelled request.
var errCancelled = &jsonrpc.Error{
	Code: -32800, Message: "the call was cancelled, or the adapter is stopping; do not act, " +
		"and know that a question that was asked stays pending",
}

// handle decodes a tool's arguments, and turns its errors into results.
func handle[Arguments any](
	process context.Context, run func(context.Context, call, *Arguments) (*mcp.CallToolResult, error),
) mcp.ToolHandler {
	return func(live context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		// The SDK waits for handlers when it stops, and does not cancel them.
		ctx, cancel := context.WithCancel(live)
		defer cancel()
		defer context.AfterFunc(process, cancel)()
		if exchange, overHTTP := live.Value(exchangeKey{}).(context.Context); overHTTP {
			defer context.AfterFunc(exchange, cancel)()
			live = exchange
		}

		var result *mcp.CallToolResult
		arguments, err := Decode[Arguments](request.Params.Arguments, "arguments", "the tool's input schema")
		if err == nil {
			result, err = run(ctx, call{request, live}, arguments)
		}
		if _, worded := errors.AsType[*fault.Error](err); err != nil && !worded && ctx.Err() != nil {
			return nil, errCancelled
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
