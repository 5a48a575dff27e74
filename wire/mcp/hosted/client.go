package hosted

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/permit"
	"proceed-mcp/wire/mcp/servers"
	"proceed-mcp/wire/mcp/upstream"
)

// Client connects to servers as an MCP client.
type Client struct {
	// Version is this program's, for the handshake.
	Version string
	Warn    upstream.Warn
	// Stderr takes the stderr of a server that we start.
	Stderr io.Writer
}

// connection is a server after its handshake.
type connection struct {
	*permit.Server
	// meta is the _meta of each request to a server that takes no handshake.
	meta jsontext.Value
}

// List connects to a server only to list its tools.
func (c Client) List(ctx context.Context, target *servers.Target) (*servers.Catalog, error) {
	server, err := c.connect(ctx, target)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	return server.Tools(ctx, server.meta)
}

func (c Client) connect(ctx context.Context, target *servers.Target) (*connection, error) {
	opened, err := permit.Open(target, c.Warn, c.Stderr)
	if err != nil {
		return nil, err
	}
	server := &connection{Server: opened}
	go func() { _ = server.Listen(server.reply) }() // each open request returns the same error
	if err := server.handshake(ctx, c.Version); err != nil {
		server.Close()
		return nil, fmt.Errorf("cannot connect to server %q: %w", server.Label, err)
	}
	return server, nil
}

func (s *connection) handshake(ctx context.Context, version string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, upstream.ExchangeTimeout, upstream.ErrSilent)
	defer cancel()
	const hello = `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"proceed-mcp","version":%s}}`
	_, err := s.Call(ctx, jsonrpc.Initialize, fmt.Appendf(nil, hello, jsonrpc.Quote(version)))
	if err == nil {
		s.Notify(jsonrpc.NewRequest(nil, jsonrpc.Initialized, jsonrpc.Object()))
	}
	if !errors.Is(err, upstream.ErrAnswered) {
		return err
	}
	// A server that speaks only the newest protocol has no handshake.
	s.meta = jsonrpc.Object(
		jsonrpc.Field{Name: jsonrpc.MetaVersion, Value: jsonrpc.Quote("2026-07-28")},
		jsonrpc.Field{Name: jsonrpc.MetaCapabilities, Value: jsonrpc.Object()},
	)
	if _, also := s.Tools(ctx, s.meta); also != nil {
		return err
	}
	return nil
}

// reply answers the server's own requests, so that none of its tools waits for ever.
func (s *connection) reply(message *jsonrpc.Message) {
	switch {
	case message.IsRequest() && message.Method == "ping":
		s.Notify(jsonrpc.NewResult(message.ID, jsonrpc.Object()))
	case message.IsRequest():
		s.Notify(jsonrpc.NewError(message.ID, jsonrpc.CodeNoMethod, "a hosted agent cannot answer a server's requests"))
	}
}
