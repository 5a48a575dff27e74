package gate_test

import (
	"path/filepath"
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

// The server's connection names a variable that is not set, so its tools cannot be listed and nothing is dialled.
func TestHostedToolsHasTheProviderAskWhereARuleCouldMatch(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	for _, c := range []struct{ policy, rule, want string }{
		{`"never"`, `{"tool":"tracker/create","then":"ask"}`, `"always"`},
		{`"never"`, `{"tool":"*/*","arguments":{"a":"b"},"owner":"ci","then":"deny"}`, `"always"`},
		{`"never"`, `{"action":"Run del*","then":"ask"}`, `"always"`},
		{`{"always":["a"]}`, `{"tool":"Tracker/b","then":"deny"}`, `"always"`},
		{`{"never":["search","create"]}`, `{"tool":"tracker/CRE*","then":"deny"}`, `{"never":{"tool_names":["search"]}}`},
		{`{"always":{"tool_names":["a"],"read_only":true}}`, ``, `{"always":{"tool_names":["a"]}}`},
		{`"never"`, `{"tool":"db/*","then":"ask"}, {"action":"Deploy*","then":"ask"}, {"tool":"tracker/*","then":"allow"}`, `"never"`},
	} {
		e2etest.SaveToolRules(r, c.rule)
		printed := r.Succeed("hosted", "tools", "--servers", e2etest.WriteServers(r, remoteServers("https://tracker.invalid/mcp", c.policy)))
		e2etest.WantText(t, strings.Join(strings.Fields(printed), ""), `"require_approval":`+c.want)
	}
	e2etest.SaveToolRules(r, `{"tool":`)
	if got := r.Run("hosted", "tools", "--servers", filepath.Join(r.Dir, "servers.json")); got.Code != 2 || got.Stdout != "" {
		t.Error(got)
	}
}
