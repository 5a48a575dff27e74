package ask_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
)

// No resolver knows this name, so a call that reaches the fake has come through the proxy.
const hostBehindProxy = "bot-api.invalid"

func TestTelegramCallsUseTheProxyAndTheLinkDoesNot(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	api, roots := fakeOverTLS(t, r)
	tunnels := make(chan struct{}, 1)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method != http.MethodConnect || request.Host != hostBehindProxy+":443" {
			t.Errorf("the proxy was asked for %s %s", request.Method, request.Host)
			w.WriteHeader(http.StatusForbidden)
			return
		}
		select {
		case tunnels <- struct{}{}:
		default:
		}
		tunnel(w, api)
	}))
	t.Cleanup(proxy.Close)
	r.Env = []string{
		rig.APIURLVariable + "=https://" + hostBehindProxy, "SSL_CERT_FILE=" + roots,
		"HTTPS_PROXY=" + proxy.URL, "HTTP_PROXY=" + proxy.URL, "ALL_PROXY=" + proxy.URL,
	}
	r.Init()
	broker := r.Serve()
	defer broker.Kill()
	select {
	case <-tunnels:
	case <-time.After(time.Minute):
		t.Fatal("the broker did not call the proxy")
	}
	r.Succeed("status")
	if runtime.GOOS != "linux" {
		return // only there can a process be given roots of its own
	}
	r.Pair()
	q := e2etest.PutOnThePhone(r, "Open the firewall")
	r.Tap(q.Card, "Approve")
	q.Call.Resolved(approval.Approved)
}

// fakeOverTLS serves the rig's fake as hostBehindProxy, and returns its address and a file with its certificate.
func fakeOverTLS(t *testing.T, r *rigtest.Rig) (address, roots string) {
	public, private, err := ed25519.GenerateKey(nil)
	r.Check(err)
	template := &x509.Certificate{DNSNames: []string{hostBehindProxy}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	r.Check(err)
	roots = filepath.Join(r.Dir, "roots.pem")
	r.Check(os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))

	server := httptest.NewUnstartedServer(r.Fake)
	server.EnableHTTP2 = true
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), roots
}

func tunnel(w http.ResponseWriter, address string) {
	far, err := net.Dial("tcp", address)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(near, far) }()
	_, _ = io.Copy(far, near)
}
