package ask_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
)

const mcpHello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

func TestPipedLinesAreAllAnsweredAndJunkEndsNothing(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	capability := approval.NewTicket().Capability
	result := r.Feed("\uFEFF"+mcpHello+strings.Join([]string{
		`{"jsonrpc":"2.0","id":2,"method":"ping"} `,
		"",
		"junk " + capability,
		`{"jsonrpc":"2.0","id":3,"method":"ping"} {}`,
		`{"id":4,"method":"ping"}`,
		`{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"` + capability + `"}}`,
		`{"jsonrpc":"2.0","id":6,"method":"tools/call","params":{"name":"request_approval","arguments":{"client_request_id":"a","action":"x","context":""}}}`,
		`{"jsonrpc":"2.0","id":7,"method":"tools/list"}`,
	}, "\r\n"), "mcp")
	e2etest.WantText(t, result.Stdout, `"id":1,"result"`, `"id":2,"result"`, `"id":null,"error":{"code":-32700`, `"id":3,"error"`, `"id":4,"error"`,
		`"id":5,"error":{"code":-32602`, `"id":6,"error":{"code":-32800`, `"id":7,"result"`)
	if result.Code != 0 || strings.Contains(result.Stdout, capability[:40]) {
		t.Errorf("%.2000v", result)
	}
}

// unreadOutput makes a command's stdout a pipe that fills.
func unreadOutput(t *testing.T) (reader, writer *os.File) {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = reader.Close(), writer.Close() })
	return reader, writer
}

// serveOnUnreadTerminal reads only the first byte, which shows that the broker is ready.
func serveOnUnreadTerminal(t *testing.T, r *rigtest.Rig) *rig.Process {
	t.Helper()
	cmd := r.ServeCommand("--terminal")
	screen, writer := unreadOutput(t)
	cmd.Stdout = writer
	broker := r.Launch(cmd)
	_, err := screen.Read(make([]byte, 1))
	r.Check(err)
	return broker
}

func TestTheAdapterExitsThoughItsClientReadsNothing(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	cmd := r.Command("mcp")
	_, cmd.Stdout = unreadOutput(t)
	lists := mcpHello
	for id := range 40 {
		lists += `{"jsonrpc":"2.0","id":"` + strings.Repeat("i", id) + `","method":"tools/list"}` + "\n"
	}
	cmd.Stdin = strings.NewReader(lists)
	if result := r.RunCommand(cmd); result.Code != 0 {
		t.Error(result)
	}
}

func TestTheBrokerStopsThoughItsTerminalTakesNoOutput(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	r.Stop(r.Broker())
	broker := serveOnUnreadTerminal(t, r)
	ask := r.Command("ask", "Fill the pipe", "--details", "-")
	ask.Stdin = strings.NewReader(strings.Repeat("a line\n", 100_000))
	r.Launch(ask)
	r.Card("Fill the pipe")
	if result := r.Stop(broker); result.Code != 0 {
		t.Error(result)
	}
}

func TestDeletingTheLockFileFreesNothing(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be deleted there")
	}
	r := rigtest.Paired(t)
	r.Check(os.Remove(filepath.Join(r.StateDir, "broker.lock")))
	e2etest.WantText(t, r.Run("doctor").Stdout, "held by an unknown pid")
	for _, args := range [][]string{{"prune", "--older-than", "90d"}, {"unpair"}} {
		if result := r.Run(args...); result.Code != 3 {
			t.Errorf("%v under a running broker: %v", args, result)
		}
	}
}

func TestARepeatNeverBringsBackAPrunedRequest(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	client, question := r.MCP("--max-wait", "50ms"), rig.Question{ClientRequestID: "1", Action: "Deploy"}
	first := client.Ask(question).Answer()
	for first.Error != nil { // a loaded machine may not record the question within the wait
		first = client.Ask(question).Answer()
	}
	r.Handled(r.Tap(r.Card("Deploy"), "Reject"))
	r.Stop(r.Broker())
	if down := client.Ask(question).Answer(); down.Error.Code != fault.BrokerUnavailable || down.Ref() != first.Ref() {
		t.Errorf("with the broker down: %s", down.Text)
	}
	e2etest.WantText(t, r.Succeed("prune", "--older-than", "0s"), "Removed 1")
	r.Serve()
	again := client.Ask(question).Answer()
	for again.Error != nil && again.Error.Retryable {
		again = client.Ask(question).Answer()
	}
	if again.Error == nil || again.Error.Code != fault.NotFound {
		t.Errorf("after the prune: %s", again.Text)
	}
}
