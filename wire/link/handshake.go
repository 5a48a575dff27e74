package link

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"proceed-mcp/state/fault"
)

const (
	// The protocol changes only by additions, so that a call which waits through an upgrade is answered.
	protocol       = "proceed-link/2"
	upgradeHeaders = "Connection: Upgrade\r\nUpgrade: " + protocol + "\r\n"

	ownerHeader   = "Proceed-Owner"
	hintHeader    = "Proceed-Hint"
	refusalHeader = "Proceed-Refusal"

	refusedCredential = "credential"
	refusedVersion    = "version"
	refusedForNow     = "unavailable"

	maxHeadBytes = 8 << 10
	// Windows retries a refused loopback connection for 2 s, and a down broker must show within 1 s.
	connectTimeout   = 900 * time.Millisecond
	handshakeTimeout = 5 * time.Second
)

// Endpoint is where the broker listens and who the client is.
type Endpoint struct {
	Port int
	// Owner is empty for the control credential.
	Owner  string
	Secret Secret
	// Dial, when set, replaces the connection to Port. Tests on virtual time cannot use a socket.
	Dial func(context.Context) (net.Conn, error)

	// URL and Token, when set, take the place of Port and Secret.
	URL   *url.URL
	Token Token
	// Attach, when set, reaches a broker in this very process.
	Attach func(Replies) (Calls, error)
}

func (e *Endpoint) connect(ctx context.Context) (*session, error) {
	if e.Attach != nil {
		return e.attach()
	}
	dial := e.dial
	if e.URL != nil {
		dial = e.dialAddress
	}
	conn, err := dial(ctx)
	if err != nil {
		return nil, err
	}
	return startSession(conn), nil
}

func (e *Endpoint) open(ctx context.Context) (net.Conn, error) {
	if e.Dial != nil {
		return e.Dial(ctx)
	}
	return (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, "tcp", Address(e.Port))
}

// Address is where a broker listens for clients that have a credential.
func Address(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

// dial connects, and returns once both sides are proven and the broker has admitted the client.
func (e *Endpoint) dial(ctx context.Context) (*Conn[Reply, Call], error) {
	address := Address(e.Port)
	socket, err := e.open(ctx)
	if err != nil {
		return nil, fault.New(fault.BrokerUnavailable,
			"no broker is running on %s; the person who approves needs to run proceed-mcp serve, "+
				"or proceed-mcp setup to keep one running (an agent must ask them, not start it)", address)
	}
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	return finishHandshake(ctx, socket, address, e.handshake)
}

// finishHandshake closes the socket if the handshake fails, or outlasts ctx.
func finishHandshake(
	ctx context.Context, socket net.Conn, address string, handshake func(net.Conn) (*Conn[Reply, Call], error),
) (*Conn[Reply, Call], error) {
	keep := context.AfterFunc(ctx, func() { _ = socket.Close() })
	conn, err := handshake(socket)
	if keep() && err == nil {
		return conn, nil
	}
	_ = socket.Close()
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return nil, refusal
	}
	// What the peer said is left out: it is unproven, and a model may read this.
	return nil, fault.New(fault.BrokerUnavailable, "the program on %s did not prove that it is the broker; "+
		"the person who approves needs to run proceed-mcp doctor (an agent must ask them)", address)
}

func (e *Endpoint) handshake(socket net.Conn) (*Conn[Reply, Call], error) {
	_, err := fmt.Fprintf(socket, "GET /link HTTP/1.1\r\nHost: %s\r\n%s%s: %s\r\n%s: %s\r\n\r\n",
		Address(e.Port), upgradeHeaders, ownerHeader, e.Owner, hintHeader, e.Secret.hint())
	if err != nil {
		return nil, err
	}
	// Derived while the broker derives its own.
	config, err := e.Secret.tlsConfig(clientSide, brokerSide)
	if err != nil {
		return nil, err
	}
	if err := readUpgrade(socket); err != nil {
		return nil, err
	}
	secured := tls.Client(socket, config)
	if err := secured.HandshakeContext(context.Background()); err != nil {
		return nil, err
	}
	return awaitGreeting(secured)
}

func awaitGreeting(secured net.Conn) (*Conn[Reply, Call], error) {
	conn := newConn[Reply, Call](secured)
	greeting, err := conn.Receive()
	if err != nil {
		return nil, err
	}
	if greeting.Error != nil {
		return nil, greeting.Error
	}
	return conn, nil
}

// ErrCredential refuses a credential that is wrong or was removed.
var ErrCredential = fault.New(fault.AuthRequired,
	"the broker does not accept this credential: the owner was removed, or the broker on this port runs on another "+
		"state folder; the person who approves can check with proceed-mcp owner list (an agent must ask them)")

// ErrVersion means that the broker does not speak this program's protocol.
var ErrVersion = fault.New(fault.BrokerUnavailable, "the broker is another version of proceed-mcp; "+
	"the person who approves needs to run proceed-mcp service restart, or restart proceed-mcp serve, "+
	"with the same version on both sides (an agent must ask them)")

var errUnchecked = fault.New(fault.BrokerUnavailable,
	"the broker could not read its state folder to check this credential; "+
		"the person who approves will find the cause in its log, or with proceed-mcp doctor (an agent must ask them)")

func readUpgrade(socket net.Conn) error {
	head := bufio.NewReader(io.LimitReader(socket, maxHeadBytes))
	response, err := http.ReadResponse(head, nil) //nolint:bodyclose // the socket's owner closes it
	if err != nil || response.StatusCode == http.StatusSwitchingProtocols {
		return err
	}
	switch response.Header.Get(refusalHeader) {
	case refusedCredential:
		return ErrCredential
	case refusedVersion:
		return ErrVersion
	case refusedForNow:
		return errUnchecked
	default:
		return errors.New("no upgrade")
	}
}
