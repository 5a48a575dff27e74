package link

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"time"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/wire/listener"
	"proceed-mcp/wire/loopback"
)

// A client with a token makes the same upgrade, to any address and through any proxy that passes WebSockets.
// In the TLS session inside it, only the broker proves a key. The client then sends its token.
const (
	tokenHintHeader = "Proceed-Token-Hint"
	// heartbeatInterval keeps proxies from cutting a connection on which a call waits. Most allow a minute of silence.
	heartbeatInterval = 20 * time.Second
)

// Patience is the longest that an agent's tool call waits for a broker which says nothing.
// A new connection to an address takes six round trips, and may cross an ocean.
func (c *Client) Patience() time.Duration {
	if c.endpoint.URL != nil {
		return 3 * time.Second
	}
	return time.Second
}

// AtAddress is the endpoint that PROCEED_URL and PROCEED_TOKEN name.
// Its errors quote neither, in case they were swapped.
func AtAddress(address, token string) (Endpoint, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	endpoint := Endpoint{URL: parsed, Token: Token(strings.TrimSpace(token))}
	endpoint.Owner = endpoint.Token.Owner()
	switch {
	case address == "" || token == "":
		return endpoint, fault.New(fault.InvalidArgument, "%s and %s go together; set both or neither", home.URLEnv,
			home.OwnerTokenEnv)
	case err != nil || parsed.Hostname() == "" || parsed.Scheme != "https" && parsed.Scheme != "http" ||
		parsed.User != nil || parsed.RawQuery != "":
		return endpoint, fault.New(fault.InvalidArgument,
			"%s is not a broker's address; give one such as https://proceed.example.com", home.URLEnv)
	case parsed.Scheme == "http" && !loopback.Host(parsed.Hostname()):
		return endpoint, fault.New(fault.InvalidArgument,
			"%s has http:// for another machine; use https://", home.URLEnv)
	case endpoint.Owner == "":
		return endpoint, fault.New(fault.AuthRequired,
			"%s is not a token; give it the whole line that proceed-mcp owner token printed", home.OwnerTokenEnv)
	}
	return endpoint, nil
}

func (e *Endpoint) dialAddress(ctx context.Context) (*Conn[Reply, Call], error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	socket, err := e.upgrade(ctx)
	if err != nil {
		return nil, err
	}
	return finishHandshake(ctx, socket, e.URL.Host, func(socket net.Conn) (*Conn[Reply, Call], error) {
		secured := tls.Client(socket, pinningConfig(e.Token.pin()))
		// The write comes after the handshake, and so after the proof.
		if _, err := secured.Write(append([]byte{byte(len(e.Token))}, e.Token...)); err != nil {
			return nil, err
		}
		return awaitGreeting(secured)
	})
}

// upgrade makes one request, with a transport and not a client, so that no redirect is followed.
func (e *Endpoint) upgrade(ctx context.Context) (socket net.Conn, err error) {
	dialer := net.Dialer{
		// A cut cable shows within 20 s, before the broker gives up a question whose caller it has lost.
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 5 * time.Second, Interval: 5 * time.Second, Count: 3},
	}
	transport := &http.Transport{
		DialContext: dialer.DialContext, Proxy: http.ProxyFromEnvironment, MaxResponseHeaderBytes: maxHeadBytes,
	}
	defer transport.CloseIdleConnections()
	keepSocket := func(got httptrace.GotConnInfo) { socket = got.Conn }
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: keepSocket})
	request := &http.Request{Method: http.MethodGet, URL: e.URL.JoinPath("link"), Header: http.Header{
		"Connection": {"Upgrade"}, "Upgrade": {protocol}, tokenHintHeader: {hintOf(e.Token.pin())},
	}}
	request.URL.Path = "/" + strings.TrimPrefix(request.URL.Path, "/")
	response, err := transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return nil, e.unreachable(err)
	}
	if response.StatusCode == http.StatusSwitchingProtocols {
		return socket, nil
	}
	response.Body.Close()
	next := "check the address, and that a proxy passes the Upgrade and Connection headers"
	switch {
	case response.Header.Get(refusalHeader) == refusedCredential:
		return nil, ErrToken
	case response.Header.Get(refusalHeader) == refusedVersion:
		return nil, ErrVersion
	case response.StatusCode >= http.StatusInternalServerError:
		next = "check that proceed-mcp serve runs behind that proxy"
	case response.StatusCode/100 == 3:
		next = "put the final address in " + home.URLEnv + ", since no redirect is followed"
	}
	return nil, e.unavailable(fmt.Sprintf("answered HTTP %d in place of the broker", response.StatusCode), next)
}

func (e *Endpoint) unavailable(problem, next string) error {
	return fault.New(fault.BrokerUnavailable,
		"%s %s; the person who approves needs to %s (an agent must ask them)", e.URL.Host, problem, next)
}

// unreachable gives only causes that this side has worded, since a model may read it.
func (e *Endpoint) unreachable(cause error) error {
	problem, next := "did not answer as a broker", "check "+home.URLEnv+", and that proceed-mcp serve listens there"
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](cause); untrusted {
		problem = "has a certificate that is not valid here"
		next = "check its name and dates, and that this machine trusts its issuer, as by SSL_CERT_FILE"
	} else if failed, ok := errors.AsType[*net.OpError](cause); ok {
		problem = "cannot be reached (" + failed.Err.Error() + ")"
	}
	return e.unavailable(problem, next)
}

// ServeToken admits a client that has a token. It is all of the link that a listener on a network offers.
func (a *Acceptor[Peer]) ServeToken(writer http.ResponseWriter, request *http.Request) {
	if request.Header.Get("Upgrade") != protocol {
		refuseProtocol(writer, request)
		return
	}
	secret, known := a.LookupHint(request.Header.Get(tokenHintHeader))
	if !known {
		writer.Header().Set(refusalHeader, refusedCredential)
		listener.RefuseToken(writer)
		return
	}
	socket, _, err := http.NewResponseController(writer).Hijack()
	if err != nil {
		return
	}
	defer socket.Close()
	defer listener.TrustHijacked(request)
	secured, token, err := receiveToken(socket, secret)
	if err != nil {
		return
	}
	conn := newConn[Call, Reply](secured)
	peer, valid := a.LookupToken(token)
	if !valid {
		Refuse(conn, ErrToken)
		return
	}
	listener.TrustHijacked(request)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go beat(ctx, conn)
	a.Serve(peer, conn)
}

func receiveToken(socket net.Conn, secret Secret) (net.Conn, Token, error) {
	config, err := secret.provingConfig(brokerSide)
	if err != nil {
		return nil, "", err
	}
	secured, err := secure(socket, config, time.Now().Add(handshakeTimeout))
	if err != nil {
		return nil, "", err
	}
	var length [1]byte
	if _, err := io.ReadFull(secured, length[:]); err != nil {
		return nil, "", err
	}
	token := make([]byte, length[0])
	if _, err := io.ReadFull(secured, token); err != nil {
		return nil, "", err
	}
	return secured, Token(token), socket.SetDeadline(time.Time{})
}

func beat(ctx context.Context, conn *BrokerConn) {
	for ticks := time.Tick(heartbeatInterval); ; {
		select {
		case <-ticks:
			conn.Send(&Reply{})
		case <-ctx.Done():
			return
		}
	}
}
