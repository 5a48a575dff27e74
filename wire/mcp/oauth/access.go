package oauth

import (
	"net/http"
	"sync"
	"time"

	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/upstream"
)

// access is what a process has learned about who the server lets in.
type access struct {
	mu sync.Mutex
	// admitted means that the server took a request, and has since refused nothing but single tools.
	admitted         bool
	last             *refusal
	byTool           map[string]*refusal
	session, version string
}

func (a *access) noteSession(request *http.Request) {
	if session := request.Header.Get(upstream.SessionHeader); session != "" {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.session, a.version = session, request.Header.Get(upstream.VersionHeader)
	}
}

func (a *access) noteAdmission() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.admitted = true
}

func (a *access) noteRefusal(message *jsonrpc.Message, refused *refusal) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.last = refused
	refused.ofTool = message.Method == jsonrpc.CallTool
	if !refused.ofTool {
		a.admitted = a.admitted && !message.IsRequest()
		return
	}
	if a.byTool == nil || len(a.byTool) >= maxRefusals {
		a.byTool = map[string]*refusal{}
	}
	a.byTool[jsonrpc.MemberText(message.Params, "name")] = refused
}

// lastRefusal returns the last refusal, unless the server has let us in since.
func (a *access) lastRefusal() *refusal {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.admitted {
		return nil
	}
	return a.last
}

// recall returns a recent refusal of this tool under this login, and whether the server is known to let us in.
func (a *access) recall(tool, login string) (refused *refusal, admitted bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	refused = a.byTool[tool]
	if refused != nil && (refused.login != login || time.Since(refused.at) > refusalMemory) {
		refused = nil
	}
	return refused, a.admitted
}

// sessionHeaders keep a probe from opening a session of its own.
func (a *access) sessionHeaders() http.Header {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.session == "" {
		return nil
	}
	return http.Header{upstream.SessionHeader: {a.session}, upstream.VersionHeader: {a.version}}
}
