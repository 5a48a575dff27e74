//go:build npm

package gate_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestGateHoldsTheFilesystemServerForTheTypeScriptClient(t *testing.T) {
	t.Parallel()
	r := rigtest.Paired(t)
	folder := filepath.Join(r.Dir, "files")
	r.Check(os.Mkdir(folder, 0o700))
	open := func(flags ...string) *rig.Process {
		return r.Launch(r.Program("node", slices.Concat(
			[]string{rigtest.NPM(t, "gate-filesystem.mjs"), r.Binary, "gate"}, flags,
			[]string{"--", rigtest.NPM(t, "node_modules/.bin/mcp-server-filesystem"), folder})...))
	}
	write := func(client *rig.Process, name string) { r.Check(client.Type("write " + filepath.Join(folder, name))) }
	wantFiles := func(want ...string) {
		t.Helper()
		entries, err := os.ReadDir(folder)
		r.Check(err)
		if !slices.EqualFunc(entries, want, func(entry os.DirEntry, name string) bool { return entry.Name() == name }) {
			t.Fatalf("the folder holds %v, want %v", entries, want)
		}
	}
	client, hasty := open(), open("--expires", "1s")

	write(client, "rejected.txt")
	r.Tap(r.Card("rejected.txt"), "Reject")
	r.Expect(client.Stdout, `rejected.txt refused: The person rejected`)

	write(hasty, "expired.txt")
	r.Expect(hasty.Stdout, `expired.txt refused: Nobody answered`)

	write(client, "cancelled.txt")
	card := r.Card("cancelled.txt")
	r.Check(client.Type("cancel"))
	r.Closed(card)
	r.Handled(r.Tap(card, "Approve"))

	write(client, "approved.txt")
	card = r.Card("approved.txt")
	e2etest.WantText(t, card.Text, "Run write_file on mcp-server-filesystem", `"content": "hello"`)
	wantFiles()
	r.Tap(card, "Approve")
	r.Expect(client.Stdout, `approved.txt done: `)

	r.Stop(r.Broker())
	write(hasty, "unasked.txt")
	r.Expect(hasty.Stdout, `unasked.txt refused: .*broker`)
	for _, process := range []*rig.Process{client, hasty} {
		r.Check(process.Stdin.Close())
		r.Wait(process)
	}
	wantFiles("approved.txt")
}

func TestGateChangesNothingInAConversationWithServerEverything(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	converse := func(gate ...string) string {
		server := []string{rigtest.NPM(t, "node_modules/.bin/mcp-server-everything"), "stdio"}
		result := r.RunCommand(r.Program("node", slices.Concat([]string{rigtest.NPM(t, "gate-everything.mjs")}, gate, server)...))
		if result.Code != 0 {
			t.Fatal(result)
		}
		return result.Stdout
	}
	direct, gated := converse(), converse(r.Binary, "gate", "--require-approval", "never", "--")
	e2etest.WantText(t, direct, `"tools":[`, `"contents":[`, `"messages":[`, "notifications/progress", "roots/list", "sampling/createMessage", "Sampled 🙂", "elicitation/create", "-32601")
	if difference := cmp.Diff(strings.Split(direct, "\n"), strings.Split(gated, "\n")); difference != "" {
		t.Error(difference)
	}
}
