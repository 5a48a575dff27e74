package connect

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/wire/settings"
)

// Servers that are added after connect follow its own entry, and some clients sort their files.
func TestServersInAnyOrderLeaveTheGate(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "proceed-mcp")
	s, c := Setup{Program: program, StateDir: t.TempDir(), Gate: true}, Clients["gemini"]
	const ours = `"proceed": {}`
	entries := []string{ours, `"a": {"command": "a", "args": ["1"]}`, `"b": {"url": "https://b.example"}`, `"c": {"command": "c"}`}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		random.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
		before := `{"mcpServers": {` + strings.Join(entries, ", ") + `,}}`
		gated, _, err := s.files(c)[0].merge([]byte(before), "\n")
		if err != nil || strings.Count(string(gated), "--label") != 3 {
			t.Fatalf("%s gave %s, %v", before, gated, err)
		}
		path := filepath.Join(t.TempDir(), "settings.json")
		if err := os.WriteFile(path, gated, 0o600); err != nil {
			t.Fatal(err)
		}
		change, err := File{Path: path, undo: remover{s, c, path, c.Format}.undo}.Merge()
		want, _ := settings.Parse([]byte(strings.Replace(before, ours+",", "", 1)), settings.JSON)
		got, _ := settings.Parse(change.after, settings.JSON)
		if err != nil || !settings.Same(got, want) {
			t.Fatalf("%s came back as %s, %v", before, change.after, err)
		}
	}
}
