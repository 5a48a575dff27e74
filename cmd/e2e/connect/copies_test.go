package connect_test

import (
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func TestNoCopyOfADeletedTokenOutlivesRemove(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	const file, server = ".cursor/mcp.json", `"old":{"command":"a","env":{"TOKEN":"made-up-token"}},`
	e2etest.PutInHome(r, file, `{"mcpServers":{`+server+`"b":{"command":"b"}}}`)
	r.Succeed("connect", "cursor", "--write")
	r.Succeed("connect", "cursor", "--gate", "b", "--write")
	// A run that was killed left this.
	e2etest.PutInHome(r, file+".proceed-tmp-123", homeFiles(r)[file])
	e2etest.PutInHome(r, file, strings.Replace(homeFiles(r)[file], server, "", 1))
	r.Succeed("connect", "cursor", "--remove", "--write")
	wantHome(t, r, map[string]string{file: `{"mcpServers":{"b":{"command":"b"}}}`})
}

func TestRemoveSparesThePersonsOwnBackup(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	const own, text = ".cursor/mcp.json.bak", `{"mcpServers":{"moved-away":{"command":"a"}}}`
	e2etest.PutInHome(r, own, text)
	r.Succeed("connect", "cursor", "--write")
	r.Succeed("connect", "cursor", "--remove", "--write")
	wantHome(t, r, map[string]string{own: text, ".cursor/mcp.json": "{}\n"})
}
