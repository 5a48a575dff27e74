package main

import (
	"encoding/pem"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

const (
	oneWay      = 50 * time.Millisecond
	idleTimeout = time.Second
)

// quiet times the first question after a quiet spell, against a distant server that closes idle connections.
func (b *bench) quiet() {
	r := must(rig.New(b.Binary, telegramtest.Config{}))
	b.rigs = append(b.rigs, r)
	servers := []server{ours(r)}
	if words := strings.Fields(b.Baseline); len(words) > 0 {
		servers = append(servers, b.peer("baseline", words))
	}
	for _, s := range servers {
		defer moveFarAway(s.Rig)()
	}
	check(r.Init(b.ctx))
	must(r.Serve(b.ctx))
	check(r.Pair(b.ctx))

	times := make([]samples, len(servers))
	var adapters []*session
	for _, s := range servers {
		tapAtOnce(s.Rig, "Approve")
		adapters = append(adapters, open(s.Rig, s.command()))
	}
	for n := range b.count(10) {
		time.Sleep(2 * idleTimeout)
		for i, s := range servers {
			times[i].add(timed(func() {
				adapters[i].ask()
				adapters[i].expectApproval()
			}))
			b.settle(s.Rig, n+1)
		}
	}
	b.compare(servers, times, "first question after a quiet spell", "ms")
}

// moveFarAway puts TLS with HTTP/2, and then a slow link, between a rig's processes and its fake.
func moveFarAway(r *rig.Rig) (stop func()) {
	front := httptest.NewUnstartedServer(r.Fake)
	front.EnableHTTP2, front.Config.IdleTimeout = true, idleTimeout
	front.StartTLS()
	authority := filepath.Join(r.Dir, "authority.pem")
	check(
		os.WriteFile(
			authority,
			pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw}),
			0o600,
		),
	)
	link := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() {
		for near, err := link.Accept(); err == nil; near, err = link.Accept() {
			go func() {
				time.Sleep(2 * oneWay) // the TCP handshake
				far := must(net.Dial("tcp", front.Listener.Addr().String()))
				go copyLate(far, near)
				copyLate(near, far)
			}()
		}
	}()
	r.Env = append(
		r.Env,
		rig.APIURLVariable+"=https://"+link.Addr().String(),
		"SSL_CERT_FILE="+authority,
		"NODE_EXTRA_CA_CERTS="+authority,
	)
	return func() {
		check(link.Close())
		front.CloseClientConnections()
	}
}

// copyLate delivers each piece oneWay after it was read, however many are on their way.
func copyLate(to, from net.Conn) {
	type piece struct {
		bytes []byte
		due   time.Time
	}
	pieces := make(chan piece, 1024)
	go func() {
		defer close(pieces)
		for {
			buffer := make([]byte, 32<<10)
			n, err := from.Read(buffer)
			if pieces <- (piece{buffer[:n], time.Now().Add(oneWay)}); err != nil {
				return
			}
		}
	}()
	for next := range pieces {
		time.Sleep(time.Until(next.due))
		_, _ = to.Write(next.bytes) // the other direction notices a closed connection
	}
	_ = to.Close()
}
