package link

import (
	"context"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/loopback"
)

// BrokerConn is the broker's end of a connection.
type BrokerConn = Conn[Call, Reply]

// Acceptor is how a broker admits clients. Peer is what it knows about one.
type Acceptor[Peer any] struct {
	// Lookup finds an owner's secret, or the control secret for an empty name.
	// It gives ErrCredential for an owner that does not exist. Any other error is the broker's own trouble.
	Lookup func(owner string) (Peer, Secret, error)
	// LookupHint finds the secret with this TokenHint, and LookupToken who holds a token. Neither may wait for a disk.
	LookupHint  func(hint string) (Secret, bool)
	LookupToken func(Token) (Peer, bool)
	// Serve runs a proven connection until it ends. It first calls Greet or Refuse.
	Serve func(peer Peer, conn *BrokerConn)
	// Report takes what Endpoint.Report sent.
	Report func(Peer, Activity)
}

// Greet tells a proven client that it may call.
func Greet(conn *BrokerConn) { conn.Send(&Reply{}) }

// Refuse tells a proven client why it may not, and closes.
func Refuse(conn *BrokerConn, reason *fault.Error) {
	conn.Send(&Reply{Error: reason})
	conn.Finish(time.Second)
}

type proveByKey struct{}

// Server makes the HTTP server, which tells errorLog why it cannot accept.
// Closing it leaves proven connections to Serve.
func (a *Acceptor[Peer]) Server(errorLog *log.Logger) *http.Server {
	server := &http.Server{
		Handler:                      a,
		ReadHeaderTimeout:            handshakeTimeout,
		ReadTimeout:                  handshakeTimeout,
		WriteTimeout:                 handshakeTimeout,
		MaxHeaderBytes:               maxHeadBytes,
		DisableGeneralOptionsHandler: true,
		ErrorLog:                     errorLog,
		ConnContext: func(ctx context.Context, _ net.Conn) context.Context {
			return context.WithValue(ctx, proveByKey{}, time.Now().Add(handshakeTimeout))
		},
	}
	server.SetKeepAlivesEnabled(false)
	return server
}

func (a *Acceptor[Peer]) ServeHTTP(writer http.ResponseWriter, request *http.Request) {
	_, fromBrowser := request.Header["Origin"]
	if fromBrowser || !loopback.Host((&url.URL{Host: request.Host}).Hostname()) {
		http.Error(writer, "proceed-mcp: only local programs may connect", http.StatusForbidden)
		return
	}
	if sealed := request.Header.Get(activityHeader); sealed != "" {
		a.takeActivity(request.Header.Get(ownerHeader), sealed)
		return
	}
	if request.Header.Get("Upgrade") != protocol {
		refuseProtocol(writer, request)
		return
	}
	if request.Header.Get(tokenHintHeader) != "" {
		a.ServeToken(writer, request)
		return
	}
	peer, secret, err := a.Lookup(request.Header.Get(ownerHeader))
	if err != nil && !errors.Is(err, ErrCredential) {
		writer.Header().Set(refusalHeader, refusedForNow)
		http.Error(writer, "proceed-mcp: cannot check credentials now", http.StatusServiceUnavailable)
		return
	}
	if err != nil || subtle.ConstantTimeCompare([]byte(request.Header.Get(hintHeader)), []byte(secret.hint())) != 1 {
		writer.Header().Set(refusalHeader, refusedCredential)
		http.Error(writer, "proceed-mcp: unknown credential", http.StatusUnauthorized)
		return
	}
	socket, _, err := http.NewResponseController(writer).Hijack()
	if err != nil {
		return
	}
	proveBy, _ := request.Context().Value(proveByKey{}).(time.Time)
	conn, err := prove(socket, secret, proveBy)
	if err != nil {
		_ = socket.Close()
		return
	}
	a.Serve(peer, conn)
}

func refuseProtocol(writer http.ResponseWriter, request *http.Request) {
	if strings.HasPrefix(request.Header.Get("Upgrade"), "proceed-link/") {
		writer.Header().Set(refusalHeader, refusedVersion)
	}
	http.Error(writer, "proceed-mcp: this port serves proceed-mcp's own clients; try proceed-mcp status",
		http.StatusUnauthorized)
}

func prove(socket net.Conn, secret Secret, deadline time.Time) (*BrokerConn, error) {
	config, err := secret.tlsConfig(brokerSide, clientSide)
	if err != nil {
		return nil, err
	}
	secured, err := secure(socket, config, deadline)
	if err != nil {
		return nil, err
	}
	return newConn[Call, Reply](secured), socket.SetDeadline(time.Time{})
}

// secure accepts the upgrade, and leaves the deadline set.
func secure(socket net.Conn, config *tls.Config, deadline time.Time) (net.Conn, error) {
	if err := socket.SetDeadline(deadline); err != nil {
		return nil, err
	}
	if _, err := io.WriteString(socket, "HTTP/1.1 101 Switching Protocols\r\n"+upgradeHeaders+"\r\n"); err != nil {
		return nil, err
	}
	secured := tls.Server(socket, config)
	return secured, secured.HandshakeContext(context.Background())
}
