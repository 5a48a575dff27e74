//go:build npm && unix

package gate_test

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestGateOutlastsARestartOfServerEverything(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	// On a port, this server would listen on every interface.
	socket := filepath.Join(r.Dir, "socket")
	r.Env = []string{"PORT=" + socket}
	start := func() *rig.Process {
		server := r.Launch(r.Program(rigtest.NPM(t, "node_modules/.bin/mcp-server-everything"), "streamableHttp"))
		r.Expect(server.Stderr, "listening")
		return server
	}
	gate := remoteLineGate(t, &httputil.ReverseProxy{
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.URL = &url.URL{Scheme: "http", Host: "localhost", Path: "/mcp"}
		},
		ErrorLog: log.New(io.Discard, "", 0),
		Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
			return net.Dial("unix", socket)
		}},
	})
	echo := func(text string) {
		r.Check(gate.Type(`{"jsonrpc":"2.0","id":"` + text + `","method":"tools/call","params":{"name":"echo","arguments":{"message":"` + text + `"}}}`))
		r.Expect(gate.Stdout, "Echo: "+text)
	}
	server := start()
	r.Check(gate.Type(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"any","version":"1"}}}`))
	r.Check(gate.Type(`{"jsonrpc":"2.0","method":"notifications/initialized"}`))
	echo("before")
	server.Kill()
	r.Check(os.Remove(socket))
	start()
	echo("after")
}

func TestAServerBehindNpxEndsWithAKilledGate(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	socket := filepath.Join(r.Dir, "socket")
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	r.Check(err)
	defer listener.Close()
	deadline := time.Now().Add(time.Minute)
	r.Check(listener.SetDeadline(deadline))
	r.Env = []string{"SOCKET=" + socket, "npm_config_offline=true", "npm_config_update_notifier=false"}
	gate := r.Start("gate", "--", "npx", "--call", `node -e 'require("net").connect(process.env.SOCKET).resume()'`)
	lifeline, err := listener.Accept()
	r.Check(err)
	defer lifeline.Close()
	gate.Kill()
	r.Check(lifeline.SetDeadline(deadline))
	if _, err := io.ReadAll(lifeline); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the server outlived the gate")
	}
}
