package rig

import (
	"context"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// ReserveAddress returns a loopback address for --listen. It stays reserved until the rig is closed.
func (r *Rig) ReserveAddress() (string, error) {
	port, reservation, err := reservePort()
	if err != nil {
		return "", err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.addresses = append(r.addresses, reservation)
	return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)), nil
}

// API is a caller over HTTP. It is also a transport that adds its token.
type API struct {
	URL, Token string
	Transport  http.RoundTripper
}

// NewAPI makes a token for an owner.
func (r *Rig) NewAPI(ctx context.Context, url, owner string) (*API, error) {
	printed, err := r.Succeed(ctx, "owner", "token", owner)
	return &API{URL: url, Token: strings.TrimSpace(printed), Transport: &http.Transport{MaxIdleConnsPerHost: 256}}, err
}

// Variables are all that a command elsewhere needs.
func (a *API) Variables() []string {
	return []string{"PROCEED_URL=" + a.URL, "PROCEED_TOKEN=" + a.Token}
}

// RoundTrip implements http.RoundTripper.
func (a *API) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if a.Token != "" {
		request.Header.Set("Authorization", "Bearer "+a.Token)
	}
	return a.Transport.RoundTrip(request)
}

// Response is an Answer whose Text is the body.
type Response struct {
	Answer
	Status int
	Header http.Header
}

// Do makes one request. Headers come in pairs.
func (a *API) Do(ctx context.Context, method, path, body string, headers ...string) (Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, a.URL+path, strings.NewReader(body))
	if err != nil {
		return Response{}, err
	}
	for i := 0; i+1 < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := a.RoundTrip(request)
	if err != nil {
		return Response{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	got := Response{Status: response.StatusCode, Header: response.Header}
	_ = json.Unmarshal(text, &got.Answer) // not every body is a request
	got.Text = string(text)
	return got, err
}

// Connect opens an MCP session with the Go SDK's client. The client has no Process.
func (a *API) Connect(ctx context.Context, path string, options ClientOptions) (*Client, error) {
	ctx, cancel := telegramtest.Bounded(ctx)
	defer cancel()
	transport := &mcp.StreamableClientTransport{
		Endpoint:   a.URL + path,
		HTTPClient: &http.Client{Transport: a},
		MaxRetries: -1,
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "rig", Version: "1"}, options.Handlers)
	session, err := client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: options.Protocol})
	return &Client{ClientSession: session}, err
}
