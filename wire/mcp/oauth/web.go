package oauth

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"proceed-mcp/state/approval"
	"proceed-mcp/wire/mcp/jsonrpc"
	"proceed-mcp/wire/mcp/servers"
	"proceed-mcp/wire/mcp/upstream"
)

// requestTimeout bounds one request that runs no tool.
const requestTimeout = 20 * time.Second

// webClient makes the requests that are our own and carry a secret.
func webClient() *http.Client {
	return &http.Client{Timeout: requestTimeout, CheckRedirect: stayAtResource, Transport: &http.Transport{
		DisableKeepAlives: true,
		Proxy: func(request *http.Request) (*url.URL, error) {
			if request.URL.Scheme != "https" {
				return nil, nil // a proxy would read the secret
			}
			return http.ProxyFromEnvironment(request)
		},
	}}
}

// stayAtResource follows only a redirect that adds or drops a final slash. Another path may be another server.
func stayAtResource(next *http.Request, earlier []*http.Request) error {
	resource := func(request *http.Request) [5]string {
		return [...]string{
			request.Method, request.URL.Scheme, request.URL.Host, strings.TrimSuffix(request.URL.EscapedPath(), "/"),
			request.URL.RawQuery,
		}
	}
	if len(earlier) > 1 || resource(next) != resource(earlier[0]) {
		return http.ErrUseLastResponse
	}
	return nil
}

// newProbe makes a request that changes nothing, to see whether the server lets it in.
func newProbe(ctx context.Context, target *servers.Target, method string) (*http.Request, error) {
	message := jsonrpc.NewRequest(jsonrpc.Quote("proceed-"+approval.RandomHex(8)), method, jsonrpc.Object())
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.URL.String(), bytes.NewReader(message.Raw))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, target.Header)
	request.Header.Set("Accept", "application/json, text/event-stream")
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Mcp-Method", method)
	return request, nil
}

// challengeOf returns the parameters of a response's Bearer challenge, and whether it has one.
func challengeOf(response *http.Response) (params map[string]string, found bool) {
	// A malformed one says nothing.
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate"))
	for _, challenge := range challenges {
		if challenge.Scheme == "bearer" {
			return challenge.Params, true
		}
	}
	return nil, false
}

// printable makes a server's text fit for one line of a terminal.
func printable(text string, secrets ...string) string {
	return fmt.Sprintf("%.400s", strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, upstream.Redact(text, secrets)))
}
