package connect

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"proceed-mcp/wire/settings"
)

// It counts bytes that were allocated, so it must not run beside another test.
func TestHistoryIsNotParsed(t *testing.T) {
	entry := `{"at": 1, "words": ["a", "b", "c"], "pasted": {}},`
	text := []byte(`{"projects": {"/shop": {"history": [` + strings.Repeat(entry, 40_000) + `{}]}}}`)
	c := Clients["claude"]
	file := editedFile("", settings.JSON, Setup{Gate: true}.gateServers(c), c.AddTools(Setup{}))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	merged, _, err := file.merge(text, "\n")
	runtime.ReadMemStats(&after)
	if times := int(after.TotalAlloc-before.TotalAlloc) / len(text); times > 8 || err != nil || len(merged) <= len(text) {
		t.Errorf("it took %d times the file's size; %v", times, err)
	}
}

// Quadratic work on these would take minutes.
func TestManyTablesAreMerged(t *testing.T) {
	t.Parallel()
	var text strings.Builder
	for i := range 200_000 {
		fmt.Fprintf(&text, "[projects.p%d]\n", i)
	}
	merged, _, err := editedFile("", settings.TOML, SetTools(entry(), "mcp_servers")).merge([]byte(text.String()), "\n")
	if added, kept := strings.CutPrefix(string(merged), text.String()); !kept || !strings.HasPrefix(added, "\n[mcp_servers.proceed]\n") || err != nil {
		t.Errorf("%.200s, %v", added, err)
	}
}
