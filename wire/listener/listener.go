// Package listener opens a port that strangers can reach, for the broker and for the gate.
// Until a request has shown a token, it gets little time, little memory and no line in a log.
package listener

import (
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/loopback"
)

const (
	// strangerTimeout bounds the TLS handshake, the headers, and any answer to a request without a token.
	strangerTimeout = 5 * time.Second
	// idleTimeout is longer than that of most proxies, so that they do not reuse a connection as it closes.
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 8 << 10
)

// Options say where to listen, and who encrypts.
type Options struct {
	Address   string
	Cert, Key string
	// BehindProxy means that a proxy ends TLS.
	BehindProxy bool
}

// Listener is an open port.
type Listener struct {
	net.Listener
	// URL is the address as this machine sees it.
	URL string
}

// Open refuses to carry tokens across a network in the clear.
func (o Options) Open() (*Listener, error) {
	host, _, err := net.SplitHostPort(o.Address)
	switch {
	case err != nil:
		return nil, fault.New(fault.InvalidArgument,
			"cannot listen on %q; give a host and a port, such as 0.0.0.0:8443", o.Address)
	case (o.Cert == "") != (o.Key == ""):
		return nil, fault.New(fault.InvalidArgument,
			"TLS needs a certificate and its key; give both --tls-cert and --tls-key")
	case o.Cert == "" && !o.BehindProxy && !loopback.Host(host):
		return nil, fault.New(fault.InvalidArgument, "tokens would reach %s unencrypted; "+
			"give --tls-cert and --tls-key, or --behind-proxy if only a proxy that ends TLS can reach that port",
			o.Address)
	}
	files := &certificateFiles{cert: o.Cert, key: o.Key}
	if o.Cert != "" {
		if err := files.load(); err != nil {
			return nil, fault.New(fault.InvalidArgument,
				"cannot use the certificate: %v; check --tls-cert and --tls-key", err)
		}
	}
	socket, err := net.Listen("tcp", o.Address)
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "cannot listen: %v; free that port, or give another with --listen",
			err)
	}
	_, port, _ := net.SplitHostPort(socket.Addr().String()) // it has one
	address := net.JoinHostPort(cmp.Or(host, "0.0.0.0"), port)
	if o.Cert == "" {
		return &Listener{socket, "http://" + address}, nil
	}
	// Only HTTP/1.1: the link needs its upgrade, and one request to a connection is easy to bound.
	config := &tls.Config{GetCertificate: files.current, NextProtos: []string{"http/1.1"}}
	return &Listener{tls.NewListener(socket, config), "https://" + address}, nil
}

// Server makes the server for a Listener. Its handler calls Trust once a request has shown a token.
func Server(handler http.Handler) *http.Server {
	connections := newConnections()
	return &http.Server{
		Handler:                      refusingBrowsers(handler),
		ReadHeaderTimeout:            strangerTimeout,
		ReadTimeout:                  strangerTimeout,
		WriteTimeout:                 strangerTimeout,
		IdleTimeout:                  idleTimeout,
		MaxHeaderBytes:               maxHeaderBytes,
		DisableGeneralOptionsHandler: true,
		ErrorLog:                     log.New(io.Discard, "", 0), // any stranger could fill it
		ConnState:                    connections.follow,
		ConnContext: func(ctx context.Context, socket net.Conn) context.Context {
			return context.WithValue(ctx, trustKey{}, func(hijacked bool) { connections.trust(socket, hijacked) })
		},
	}
}

type trustKey struct{}

// Trust lifts a stranger's limits from a request, which may then wait for as long as it likes.
// The handler reads its body with ReadBody, and writes with the writer that this returns.
func Trust(w http.ResponseWriter, request *http.Request) http.ResponseWriter {
	trust(request, false)
	control := http.NewResponseController(w)
	if request.ContentLength == 0 {
		_ = control.SetReadDeadline(time.Time{}) // a closed socket shows at its next use
	}
	return &patientWriter{w, control}
}

// TrustHijacked is Trust for a request whose handler has taken over the connection.
func TrustHijacked(request *http.Request) { trust(request, true) }

func trust(request *http.Request, hijacked bool) {
	if note, ok := request.Context().Value(trustKey{}).(func(bool)); ok {
		note(hijacked)
	}
}

func refusingBrowsers(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if _, fromBrowser := request.Header["Origin"]; fromBrowser {
			Refuse(w, http.StatusForbidden,
				fault.New(fault.AuthRequired, "web pages may not call this address; leave out the Origin header"))
			return
		}
		next.ServeHTTP(w, request)
	})
}
