package gate_test

import (
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/mcp/jsonrpc"
)

func TestHostedToolsLeavesOutPatternsThatTheProviderRefuses(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	server := listingServer(func(string) string {
		return `{"tools":[{"name":"write","inputSchema":{"type":"object","properties":{
			"plain":{"pattern":"^[a-z]+\\d{2}$"}, "letters":{"pattern":"^[\\p{L} ]+$"}, "ahead":{"pattern":"^(?!admin).*"},
			"behind":{"items":{"pattern":"(?<=a)b"}}, "again":{"not":{"pattern":"(a)\\1"}},
			"pattern":{"patternProperties":{"^\\P{N}":{}},"additionalProperties":false}}}}]}`
	})
	oneLine := serverScript(func(m *jsonrpc.Message) string { return strings.ReplaceAll(server(m), "\n\t", "") })
	file := e2etest.WriteServers(r, `{"servers":[{"server_label":"notes",NOTES}]}`, "scripted", oneLine.listen(t))
	e2etest.WantText(t, strings.Join(strings.Fields(r.Succeed("hosted", "tools", "--servers", file)), ""),
		`{"plain":{"pattern":"^[a-z]+\\d{2}$"},"letters":{},"ahead":{},"behind":{"items":{}},"again":{},"pattern":{}}`)
}
