package tools

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// exchangeKey holds the context of an HTTP request. The SDK ends a call with its request only in the newest protocol.
type exchangeKey struct{}

// Handler serves the tools over Streamable HTTP. It keeps no sessions, so a client outlasts a restart of the broker.
func (a *Adapter) Handler() http.Handler {
	server := a.newServer(context.Background(), context.Background())
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{
			Stateless: true,
			// A proxy on this machine passes its own name as the Host, and a web page has no token.
			DisableLocalhostProtection: true,
		})
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("X-Accel-Buffering", "no") // or nginx holds progress back
		ctx := context.WithValue(request.Context(), exchangeKey{}, request.Context())
		handler.ServeHTTP(watchedResponse{w, &a.handOvers}, request.WithContext(ctx))
	})
}

type watchedResponse struct {
	http.ResponseWriter
	handOvers *handOvers
}

func (w watchedResponse) Write(frame []byte) (int, error) {
	return watched{w.ResponseWriter, w.handOvers}.Write(frame)
}

// Unwrap lets the SDK flush.
func (w watchedResponse) Unwrap() http.ResponseWriter { return w.ResponseWriter }
