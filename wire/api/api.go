// Package api is the broker's HTTP API. It holds no rule of a request: it is a client of the broker,
// like any other but for living in its process. openapi.json describes it.
package api

import (
	"bytes"
	_ "embed"
	"io"
	"net/http"
	"sync"
	"time"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/listener"
	"proceed-mcp/wire/mcp/tools"
)

//go:embed openapi.json
var description string

const (
	// mcpMaxWait ends a call of the five tools before most clients and proxies would, after a minute.
	mcpMaxWait = 50 * time.Second
	// maxMCPBytes holds the largest call of a tool, with every character escaped.
	maxMCPBytes = 64 << 10
)

// Options is what the API needs of its broker.
type Options struct {
	// Endpoint reaches the broker as a token's holder, if the token is valid now.
	Endpoint func(link.Token) (link.Endpoint, bool)
	// Link serves our own commands.
	Link http.HandlerFunc
	// Control reads the broker's health for /metrics, and Outcomes is the rest of those.
	Control  *link.Client
	Outcomes *Outcomes
	Version  string
}

type api struct {
	Options
	callers     sync.Map // of a token's digest to *caller
	largeBodies sync.Map // of an owner's id to *sync.Mutex
}

// caller is the holder of one token.
type caller struct {
	client *link.Client
	mcp    func() http.Handler
	// largeBody is its owner's turn to have one read.
	largeBody *sync.Mutex
}

// NewHandler serves everything that the broker offers on a network.
func NewHandler(options Options) http.Handler {
	a := &api{Options: options}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		listener.WriteJSON(w, http.StatusOK, map[string]string{"status": "ok"})
	})
	routes.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, description) // the caller has gone
	})
	routes.HandleFunc("GET /link", a.Link)
	routes.Handle("PUT /v1/requests/{key}", a.withToken(ask))
	routes.Handle("GET /v1/requests/{key}", a.withToken(read))
	routes.Handle("DELETE /v1/requests/{key}", a.withToken(byKey((*link.Client).CancelKey)))
	routes.Handle("POST /v1/requests/{key}/claim", a.withToken(byKey((*link.Client).Claim)))
	routes.Handle("GET /metrics", a.withToken(a.metrics))
	routes.Handle("/mcp", a.withToken(serveMCP))
	routes.Handle("/v1/requests/{key}", a.withToken(allowOnly("PUT, GET, DELETE")))
	routes.Handle("/v1/requests/{key}/claim", a.withToken(allowOnly("POST")))
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		listener.Refuse(w, http.StatusNotFound, fault.New(fault.NotFound, "there is no such call; see /openapi.json"))
	})
	return routes
}

type handler func(http.ResponseWriter, *http.Request, *caller)

func (a *api) withToken(next handler) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		token := link.Token(listener.Bearer(request))
		endpoint, valid := a.Endpoint(token)
		if !valid {
			listener.RefuseToken(w)
			return
		}
		next(listener.Trust(w, request), request, a.callerFor(token, endpoint))
	}
}

func (a *api) callerFor(token link.Token, endpoint link.Endpoint) *caller {
	digest := token.Digest()
	if known, found := a.callers.Load(digest); found {
		return known.(*caller)
	}
	adapter := &tools.Adapter{Client: link.NewClient(endpoint), Version: a.Version, MaxWait: mcpMaxWait}
	turn, _ := a.largeBodies.LoadOrStore(endpoint.Owner, new(sync.Mutex))
	first, _ := a.callers.LoadOrStore(digest, &caller{
		adapter.Client, sync.OnceValue(adapter.Handler), turn.(*sync.Mutex),
	})
	return first.(*caller)
}

func serveMCP(w http.ResponseWriter, request *http.Request, from *caller) {
	keep := func(body []byte) { request.Body = io.NopCloser(bytes.NewReader(body)) }
	if listener.ReadBody(w, request, maxMCPBytes, from.largeBody, keep) {
		from.mcp().ServeHTTP(w, request)
	}
}

func allowOnly(methods string) handler {
	return func(w http.ResponseWriter, _ *http.Request, _ *caller) {
		w.Header().Set("Allow", methods)
		listener.Refuse(w, http.StatusMethodNotAllowed,
			fault.New(fault.InvalidArgument, "this address has no such method; use %s", methods))
	}
}
