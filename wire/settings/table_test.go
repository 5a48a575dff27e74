package settings

import (
	"strings"
	"testing"
)

func TestATableOutlastsChangesToItsNeighbours(t *testing.T) {
	t.Parallel()
	for text, parse := range map[string]Format{`{"a": {}, "b": {}, "c": {}}`: JSON, "[a]\n[b]\n[c]\n": TOML} {
		parsed, err := parse([]byte(text), "\n")
		if err != nil {
			t.Fatal(err)
		}
		root := parsed.Root()
		b := root.Table("b")
		root.Remove("a")
		for _, name := range strings.Split("defghijk", "") {
			if _, err := root.MakeTable(name); err != nil {
				t.Fatal(err)
			}
		}
		err = b.Set(Setting{Name: "name", Value: "b"})
		if err != nil || Text(root.Table("b"), "name") != "b" || root.Table("c").Has("name") {
			t.Errorf("%s became %s, %v", text, parsed.canonical(), err)
		}
	}
}
