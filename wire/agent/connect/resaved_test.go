package connect

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAResavedPluginKeepsItsOptions(t *testing.T) {
	t.Parallel()
	resavers := map[string]*strings.Replacer{
		"as written":      strings.NewReplacer(),
		"CRLF and a mark": strings.NewReplacer("\n", "\r\n", "// Written", "\uFEFF// Written"),
		"formatted":       strings.NewReplacer(`", "`, "\",\n  \"", "]\n", ",\n];\n", `"ask":`, "ask:", `"guard":`, "guard:"),
		"another release": strings.NewReplacer("const permissions", "const renamed"),
	}
	base := Setup{Program: filepath.Join(t.TempDir(), "proceed-mcp"), StateDir: "/s", Owner: "work"}
	for _, want := range base.withEachHookOption() {
		for name, resave := range resavers {
			saved := []byte(resave.Replace(want.pluginText(Clients["opencode"])))
			if _, got := readPlugin(saved); got.Guard != want.Guard || got.Follow != want.Follow || got.Program != want.Program || got.Owner != want.Owner {
				t.Errorf("%s: read %+v, want %+v", name, got, want)
			}
			if skipsBackup := pluginFile(Clients["opencode"]).allOurs(saved); skipsBackup != (name == "as written") {
				t.Errorf("%s: skips the backup: %t", name, skipsBackup)
			}
		}
	}
}

func TestGeminisPolicyIsKnownInAnyLayout(t *testing.T) {
	t.Parallel()
	policy := Clients["gemini"].Leftovers[0]
	for text, want := range map[string]bool{
		strings.ReplaceAll(policy.Text, " = ", "="):   true,
		strings.ReplaceAll(policy.Text, `"`, "'"):     true,
		strings.ReplaceAll(policy.Text, "100", "200"): false,
		policy.Text + policy.Text:                     false,
	} {
		change := Change{before: []byte(text)}
		if err := policy.undo(&change); err != nil || change.Deletes != want {
			t.Errorf("%q gave %+v, %v", text, change, err)
		}
	}
}
