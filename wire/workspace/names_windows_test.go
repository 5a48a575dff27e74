package workspace_test

import (
	"path"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/windows"

	"proceed-mcp/wire/workspace"
	"proceed-mcp/wire/workspace/workspacetest"
)

func TestEveryNameOfAFileIsThatFile(t *testing.T) {
	f := workspacetest.New(t)
	f.Write(".mcp.json", "{}")
	for name, want := range map[string]string{
		`src\a.go`:                         "edit",
		"a.txt.":                           "edit",
		strings.ToUpper(f.Root) + "/a.txt": "edit",
		"/" + strings.ToLower(f.Root[:1]) + f.Root[2:] + "/a.txt": "edit",
		`\\?\` + filepath.FromSlash(f.State+"/rules.json"):        "risky",
		".mcp.json.":                         "risky",
		".mcp.json::$DATA":                   "risky",
		"Jenkinsfile. .":                     "sensitive",
		".git./config":                       "exact",
		".git:$I30:$INDEX_ALLOCATION/config": "exact",
		"CLAUDE~1/settings.json":             "exact",
		".. ":                                "exact",
	} {
		if got := f.Offer(f.Edit(name)); got != want {
			t.Errorf("%q: offered %q, want %q", name, got, want)
		}
	}
	f.WantOffer("read", "git diff HEAD~1 \n ls ./...")
	f.WantOffer("risky", "rm -rf ...")
	if got := workspace.Open(strings.ToLower(f.Root), f.State).Project(); got != f.Root {
		t.Errorf("in lower case, the project is %q", got)
	}
}

func TestAShortNameIsItsFile(t *testing.T) {
	f := workspacetest.New(t)
	f.Write(".mcp.json", "{}")
	buffer := make([]uint16, windows.MAX_PATH)
	if _, err := windows.GetShortPathName(windows.StringToUTF16Ptr(f.Path(".mcp.json")), &buffer[0], windows.MAX_PATH); err != nil {
		t.Fatal(err)
	}
	short := filepath.ToSlash(windows.UTF16ToString(buffer))
	if path.Base(short) == ".mcp.json" {
		t.Skip("this disk keeps no short names")
	}
	for name, want := range map[string]string{short: "risky", path.Dir(short) + "/a.txt": "edit"} {
		if got := f.Offer(f.Edit(name)); got != want {
			t.Errorf("%q: offered %q, want %q", name, got, want)
		}
	}
}
