//go:build npm

package network_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestTheTypeScriptClientReachesALocalServerAtTheGatesAddress(t *testing.T) {
	t.Parallel()
	r, api := rigtest.Listening(t)
	server := rigtest.NPM(t, "node_modules/.bin/mcp-server-filesystem")
	gate, _ := gateAt(r, api, r.Command,
		fmt.Sprintf(`{"servers":[{"server_label":"files","command":%q,"args":[%q]}]}`, server, r.Home))
	cmd := r.Program("node", rigtest.NPM(t, "gate-filesystem.mjs"), gate.URL+"/mcp/files")
	cmd.Env = append(cmd.Env, api.Variables()...)
	client := r.Launch(cmd)

	r.Check(client.Type("write " + filepath.Join(r.Home, "cancelled.txt")))
	card := r.Card("cancelled.txt")
	r.Check(client.Type("cancel"))
	r.Closed(card)
	r.Check(client.Type("write " + filepath.Join(r.Home, "approved.txt")))
	r.Tap(r.Card("approved.txt"), "Approve")
	r.Expect(client.Stdout, `approved.txt done: `)
	if files, _ := os.ReadDir(r.Home); len(files) != 1 || files[0].Name() != "approved.txt" {
		t.Errorf("the folder holds %v", files)
	}
}
