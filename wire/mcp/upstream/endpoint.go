package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"

	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/servers"
)

// The headers that tie a request to what its handshake agreed.
const (
	SessionHeader = "Mcp-Session-Id"
	VersionHeader = "Mcp-Protocol-Version"
)

const maxRedirects = 5

// endpoint is a remote server's address and credentials. No error from it holds either.
type endpoint struct {
	address *url.URL
	header  http.Header
	secrets []string
	login   servers.Login
	client  *http.Client
}

func newEndpoint(target *servers.Target) *endpoint {
	web := http.DefaultTransport.(*http.Transport).Clone()
	web.MaxIdleConnsPerHost = web.MaxIdleConns
	if target.URL.Scheme != "https" {
		web.Proxy = nil // a proxy would read the headers
	}
	return &endpoint{
		address: target.URL, header: target.Header, secrets: target.Secrets, login: target.Login,
		client: &http.Client{Transport: web, CheckRedirect: checkRedirect},
	}
}

// checkRedirect keeps the headers and the call itself at the origin that the person configured.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method ||
		len(earlier) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

func (e *endpoint) send(
	ctx context.Context, method string, body []byte, header http.Header, in *session,
) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, e.address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, withoutAddress(err)
	}
	maps.Copy(request.Header, e.header)
	request.Header.Set("Accept", "application/json, text/event-stream")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if in.id != "" {
		request.Header.Set(SessionHeader, in.id)
	}
	if in.version != "" {
		request.Header.Set(VersionHeader, in.version)
	}
	maps.Copy(request.Header, header)
	do := (*http.Client).Do
	if e.login != nil {
		do = e.login.Do
	}
	response, err := do(e.client, request)
	if refusal, ok := errors.AsType[servers.LoginError](err); ok {
		return nil, refusal
	}
	if err == nil {
		return response, nil
	}
	reason := Redact(withoutAddress(err).Error(), e.allSecrets())
	if failed, ok := errors.AsType[*net.OpError](err); ok && (failed.Op == "dial" || failed.Op == "proxyconnect") {
		return nil, fmt.Errorf("it cannot be reached: %s", reason)
	}
	return nil, fmt.Errorf("%w: %s", errNoAnswer, reason)
}

// errNoAnswer means that the server may have got the request.
var errNoAnswer = errors.New("no answer came")

// withoutAddress drops the URL, whose path or query may hold a key.
func withoutAddress(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

func deniesAccess(response *http.Response) bool {
	return response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden
}

const checkAddress = "the person must check that server_url is a Streamable HTTP endpoint, " +
	"and not one of the older HTTP+SSE transport"

// mayHaveRun keeps a model from repeating a call that has had its effect.
const mayHaveRun = "the request may have been carried out"

func statusError(response *http.Response, message *jsonrpc.Message) error {
	next := "try again later"
	switch code := response.StatusCode; {
	case deniesAccess(response):
		next = "the person must check the headers of its connection"
	case code/100 == 3:
		next = "this redirect is not followed, so the person must put the final address in server_url"
	case code == http.StatusRequestEntityTooLarge:
		next = "split it into smaller calls"
	case code >= http.StatusInternalServerError && message.Method == jsonrpc.CallTool:
		next = mayHaveRun // a proxy that tires of a slow tool does not stop it
	case code >= http.StatusInternalServerError || code == http.StatusTooManyRequests:
	case message.IsRequest():
		next = checkAddress
	default:
		next = "if it has forgotten the session, the next request starts a new one"
	}
	return fmt.Errorf("it answered HTTP %d %s; %s", response.StatusCode, http.StatusText(response.StatusCode), next)
}
