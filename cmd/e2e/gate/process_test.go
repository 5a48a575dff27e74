package gate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/mcp/jsonrpc"
)

func TestGateFindsTheReplyAmongAServersLogs(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	genuine := textResultLine("the result")
	for log, output := range map[string]string{
		`"level":"info"`: `{"level":"info","id":$ID,"result":"ok"}` + "\n" + genuine,
		"working...":     "working... " + genuine,
		"done":           strings.TrimSpace(genuine) + "done\n",
	} {
		gate := scriptedGate(t, r, func(*jsonrpc.Message) string { return output }, "--require-approval", "never")
		answer := gate.call("write", "{}")()
		r.Check(gate.Stdin.Close())
		if result := r.Wait(gate.Process); answer != strings.ReplaceAll(genuine, "$ID", "1") || result.Stdout != answer || !strings.Contains(result.Stderr, log) {
			t.Errorf("%q gave %v", output, result)
		}
	}
}

func TestGateFindsAServerInItsOwnPath(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	program, err := os.ReadFile(r.Binary)
	r.Check(err)
	folder := filepath.Join(r.Dir, "my tools")
	r.Check(os.Mkdir(folder, 0o700))
	r.Check(os.WriteFile(filepath.Join(folder, "tiny"+filepath.Ext(r.Binary)), program, 0o700))
	r.Init()
	r.Succeed("owner", "add", "default")
	for _, path := range []string{folder, "my tools", "missing" + string(os.PathListSeparator) + folder} {
		file := e2etest.WriteServers(r, fmt.Sprintf(`{"servers":[{"server_label":"tiny","command":"tiny","args":["mcp"],"env":{"PATH":%q},"require_approval":"never"}]}`, path))
		e2etest.WantText(t, r.Connect(r.Command("gate", "--servers", file), rig.ClientOptions{}).InitializeResult().ServerInfo.Name, "proceed-mcp")
	}
}

// deadStderr gives a pipe that is full and never read, and one whose reader has gone.
func deadStderr(t *testing.T) map[string]*os.File {
	pipes := map[string]*os.File{}
	for _, name := range []string{"full", "closed"} {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { reader.Close(); writer.Close() })
		if pipes[name] = writer; name == "closed" {
			reader.Close()
			continue
		}
		go func() { _, _ = writer.Write(make([]byte, 4<<20)) }() // ends with the reader
		if _, err := reader.Read(make([]byte, 1)); err != nil {
			t.Fatal(err)
		}
	}
	return pipes
}

func TestADeadStderrNeitherBlocksNorKills(t *testing.T) {
	t.Parallel()
	for name, stderr := range deadStderr(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigtest.New(t)
			gate := r.Command(append([]string{"gate", "--require-approval", "never", "--"}, e2etest.NotesCommand("noisy")...)...)
			gate.Stderr = stderr
			client := r.Connect(gate, rig.ClientOptions{})
			e2etest.WantText(t, client.Call("echo", e2etest.NoteText{Text: "still here"}).Text, "still here")
			r.Check(client.Process.Stdin.Close())
			e2etest.WantText(t, r.Wait(client.Process).String(), "exit 0")

			hook := r.Command("hook", "claude")
			hook.Stdin, hook.Stderr = strings.NewReader(`{"hook_event_name":"PreToolUse","tool_name":`), stderr
			e2etest.WantText(t, r.RunCommand(hook).String(), "exit 0", "deny")

			misuse := r.Command("status", "--no-such-flag")
			misuse.Stderr = stderr
			e2etest.WantText(t, r.RunCommand(misuse).String(), "exit 2")
		})
	}
}

func TestALiveStderrGetsAllOfAServersLog(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	log, err := os.Create(filepath.Join(r.Dir, "log"))
	r.Check(err)
	defer log.Close()
	gate := r.Command(append([]string{"gate", "--"}, e2etest.NotesCommand("noisy")...)...)
	gate.Stderr = log
	client := r.Connect(gate, rig.ClientOptions{})
	r.Check(client.Process.Stdin.Close())
	r.Wait(client.Process)
	// The gate's own line about the server's banner may split one of the server's.
	if text, _ := os.ReadFile(log.Name()); strings.Count(string(text), "a line of the server's log\n") < 199_999 {
		t.Errorf("only %d bytes arrived", len(text))
	}
}
