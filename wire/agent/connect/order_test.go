package connect

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Servers that are added after connect follow its own entry, and some clients sort their files.
func TestServersInAnyOrderLeaveTheGate(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "proceed-mcp")
	s, c := Setup{Program: program, StateDir: t.TempDir(), Gate: true}, gemini(places{})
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
		change, err := File{Path: path, undo: remover{s, c, path, c.format}.undo}.Merge()
		want := canonicalJSON([]byte(strings.Replace(before, ours+",", "", 1)))
		if got := canonicalJSON(change.after); err != nil || string(got) != string(want) {
			t.Fatalf("%s came back as %s, %v", before, got, err)
		}
	}
}

func TestATableOutlastsChangesToItsNeighbours(t *testing.T) {
	t.Parallel()
	for text, parse := range map[string]format{`{"a": {}, "b": {}, "c": {}}`: parseJSON, "[a]\n[b]\n[c]\n": parseTOML} {
		parsed, err := parse([]byte(text), "\n")
		if err != nil {
			t.Fatal(err)
		}
		root := parsed.root()
		b := root.table("b")
		root.remove("a")
		for _, name := range strings.Split("defghijk", "") {
			if _, err := root.makeTable(name); err != nil {
				t.Fatal(err)
			}
		}
		err = b.apply(setting{name: "name", value: "b"})
		if err != nil || textOf(root.table("b"), "name") != "b" || root.table("c").has("name") {
			t.Errorf("%s became %s, %v", text, parsed.canonical(), err)
		}
	}
}
