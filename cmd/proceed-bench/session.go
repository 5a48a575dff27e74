package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"

	"proceed-mcp/cmd/internal/rig"
)

// session is a bare MCP client, so that the figures are the server's and not a client library's.
type session struct {
	*rig.Process
	replies *bufio.Scanner
	lastID  int
}

func open(r *rig.Rig, cmd *exec.Cmd) *session {
	reader, writer, err := os.Pipe()
	check(err)
	cmd.Stdout = writer
	s := &session{Process: must(r.Launch(cmd)), replies: bufio.NewScanner(reader)}
	check(writer.Close())
	s.replies.Buffer(make([]byte, 64<<10), 64<<20)
	s.send(
		"initialize",
		`{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`,
	)
	s.expect(`"serverInfo"`)
	check(s.Type(`{"jsonrpc":"2.0","method":"notifications/initialized"}`))
	return s
}

func (s *session) send(method, params string) {
	s.lastID++
	check(s.Type(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, s.lastID, method, params)))
}

// expect reads one reply, which must contain want.
func (s *session) expect(want string) []byte {
	if !s.replies.Scan() || !bytes.Contains(s.replies.Bytes(), []byte(want)) {
		panic(fmt.Sprintf("%v: wanted %s, got %.500s\n%s", s.Process, want, s.replies.Bytes(), s.Stderr))
	}
	return s.replies.Bytes()
}

func (s *session) ask() {
	s.send("tools/call", fmt.Sprintf(`{"name":"request_approval","arguments":{"client_request_id":"call-%d",`+
		`"action":"kubectl rollout restart deployment/api-%[1]d","context":"The new settings need a restart."}}`, s.lastID))
}

func (s *session) expectApproval() { s.expect(`"resolution":"approved"`) }
