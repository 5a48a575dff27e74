package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"proceed-mcp/cmd/internal/rig"
)

// asker is one way to ask a server. Several questions may be open at once.
type asker interface {
	ask()
	// expectApproval waits for the outcome of one of them.
	expectApproval()
}

// throughAPI is the broker with its HTTP API, on loopback and without TLS, as behind a proxy.
func (b *bench) throughAPI() server {
	r := b.paired()
	address := must(r.ReserveAddress())
	r.Broker().Kill()
	must(r.Serve(b.ctx, "--listen", address))
	return server{Rig: r, name: "HTTP API", api: must(r.NewAPI(b.ctx, "http://"+address, "default"))}
}

// apiCaller is a bare HTTP client, as session is a bare MCP client. It has a kept connection for each open question.
type apiCaller struct {
	*rig.API
	idle, waiting []*apiConnection
	lastKey       int
}

type apiConnection struct {
	net.Conn
	responses *bufio.Reader
}

func (c *apiCaller) ask() {
	if len(c.idle) == 0 {
		socket := must(net.Dial("tcp", strings.TrimPrefix(c.URL, "http://")))
		c.idle = append(c.idle, &apiConnection{socket, bufio.NewReader(socket)})
	}
	connection := c.idle[0]
	c.idle, c.waiting = c.idle[1:], append(c.waiting, connection)
	c.lastKey++
	body := fmt.Sprintf(
		`{"action":"kubectl rollout restart deployment/api-%d","context":"The new settings need a restart."}`,
		c.lastKey,
	)
	must(
		fmt.Fprintf(
			connection,
			"PUT /v1/requests/call-%d?wait=60 HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer %s\r\n"+
				"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
			c.lastKey,
			c.Token,
			len(body),
			body,
		),
	)
}

func (c *apiCaller) expectApproval() {
	connection := c.waiting[0]
	c.waiting, c.idle = c.waiting[1:], append(c.idle, connection)
	response, err := http.ReadResponse(connection.responses, nil)
	check(err)
	defer response.Body.Close()
	if body := must(io.ReadAll(response.Body)); !bytes.Contains(body, []byte(`"resolution":"approved"`)) {
		panic(fmt.Sprintf("wanted an approval, got %.500s", body))
	}
}
