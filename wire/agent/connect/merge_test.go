package connect

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"proceed-mcp/wire/settings"
)

// merged also checks that merging the result changes nothing.
func merged(t *testing.T, file File, before string) (string, error) {
	t.Helper()
	file.Path = filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(file.Path, []byte(before), 0o600); err != nil {
		t.Fatal(err)
	}
	change, err := file.Merge()
	if err != nil {
		return "", err
	}
	if _, err := Save([]Change{change}); err != nil {
		t.Fatal(err)
	}
	if again, err := file.Merge(); err != nil || again.Needed {
		t.Errorf("a second merge gives %q, %v", again.after, err)
	}
	after, err := os.ReadFile(file.Path)
	return string(after), err
}

func entry() []settings.Setting {
	return []settings.Setting{{Name: "args", Value: []string{"mcp", "x"}}, {Name: "trust", Value: true, Suggested: true}}
}

type mergeTest struct{ before, want string }

// checkMerges takes a want that starts with "error: " as part of the message.
func checkMerges(t *testing.T, file File, tests map[string]mergeTest) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			got, err := merged(t, file, test.before)
			if cause, refused := strings.CutPrefix(test.want, "error: "); refused {
				if err == nil || !strings.Contains(err.Error(), cause) {
					t.Errorf("got %q, %v", got, err)
				}
			} else if diff := cmp.Diff(test.want, got); diff != "" || err != nil {
				t.Errorf("%v\n%s", err, diff)
			}
		})
	}
}

func TestJSONKeepsItsLayout(t *testing.T) {
	t.Parallel()
	const fresh = "{\n  \"s\": {\n    \"proceed\": {\n      \"args\": [\"mcp\", \"x\"],\n      \"trust\": true\n    }\n  }\n}\n"
	checkMerges(t, editedFile("", settings.JSON, SetTools(entry(), "s")), map[string]mergeTest{
		"empty":                {"", fresh},
		"null":                 {"{\n  \"s\": null\n}\n", fresh},
		"only a comment":       {"// mine", "// mine\n" + fresh},
		"only a block comment": {"/* { */\n\n", "/* { */\n" + fresh},
		"an open comment":      {"{}\n/* ", "error: line 2"},
		"old Mac line endings": {"// mine\r{}\r", "error: carriage return"},
		"two documents":        {"{}\n{}", "error: line 2"},
		"marked":               {"\uFEFF{}\n", "\uFEFF" + fresh},
		"UTF-16":               {"\xff\xfe{\x00}\x00\n\x00", fresh},
		"comments, tabs, CRLF and trailing commas": {
			"// top\r\n{\r\n\t\"n\": 1.10,\r\n\t\"s\": {\r\n\t\t\"other\": {}, // mine\r\n\t\t/* off */\r\n\t},\r\n} // end",
			"// top\r\n{\r\n\t\"n\": 1.10,\r\n\t\"s\": {\r\n\t\t\"other\": {}, // mine\r\n\t\t/* off */\r\n\t\t\"proceed\": {\r\n\t\t\t\"args\": [\"mcp\", \"x\"],\r\n\t\t\t\"trust\": true\r\n\t\t},\r\n\t},\r\n} // end",
		},
		"a comment where the comma goes": {
			"{\n \"s\": {\n  \"proceed\": {\n   \"trust\": false // no\n  }\n }\n}",
			"{\n \"s\": {\n  \"proceed\": {\n   \"trust\": false, // no\n   \"args\": [\"mcp\", \"x\"]\n  }\n }\n}",
		},
		"an older entry": {
			`{"s":{"proceed":{"args":/* was */["old.js"],"env":{"A":"b"},"trust":false}}}`,
			`{"s":{"proceed":{"args":/* was */["mcp", "x"],"env":{"A":"b"},"trust":false}}}`,
		},
		"comments in an older entry": {
			"{\"s\":{\"proceed\":{\r\n\t\"args\": [ // one\r\n\"a\" /* two */, {\"b\": /* three */ 1} // four\r\n], \"trust\":true}}}",
			"{\"s\":{\"proceed\":{\r\n\t// one\r\n\t/* two */\r\n\t/* three */\r\n\t// four\r\n\t\"args\": [\"mcp\", \"x\"], \"trust\":true}}}",
		},
		"reformatted by the client": {`{"s":{"proceed":{"trust":true,"args":[ "\u006dcp","x" ]}}}`, `{"s":{"proceed":{"trust":true,"args":[ "\u006dcp","x" ]}}}`},
		"broken":                    {"{\n  \"a\": 1\n  \"b\": 2}", "error: line 3"},
		"a list":                    {"[]", "error: not a JSON object"},
		"servers as a list":         {`{"s":[]}`, `error: "s" is not an object`},
		"twin keys":                 {`{"s":{},"s":{}}`, "error: duplicate"},
		"a remote namesake":         {`{"s":{"proceed":{"url":"https://example.com"}}}`, "error: remote server"},
		"Latin-1":                   {"{\"a\":\"\xe9\"}", "error: UTF-8"},
	})
}

func TestTOMLKeepsItsLayout(t *testing.T) {
	t.Parallel()
	const fresh = "[mcp_servers.proceed]\nargs = ['mcp', 'x']\ntrust = true\n"
	const lookalike = "note = '''\n[mcp_servers.proceed]\n'''\n[mcp_servers.Proceed]\nargs = []\n"
	checkMerges(t, editedFile("", settings.TOML, SetTools(entry(), "mcp_servers")), map[string]mergeTest{
		"empty":               {"", fresh},
		"no final line break": {"a = 1 # mine", "a = 1 # mine\n\n" + fresh},
		"CRLF":                {"a = 1\r\n", strings.ReplaceAll("a = 1\n\n"+fresh, "\n", "\r\n")},
		"lookalikes":          {lookalike, lookalike + "\n" + fresh},
		"an older entry": {
			"[ mcp_servers.\"proceed\" ] # ours\nargs = [\n  \"old.js\",\n] # why\nenv.args = 1 # last\n\n# next\n[b]\nargs = 2\n",
			"[ mcp_servers.\"proceed\" ] # ours\nargs = ['mcp', 'x'] # why\nenv.args = 1 # last\ntrust = true\n\n# next\n[b]\nargs = 2\n",
		},
		"comments in an older entry": {
			"[mcp_servers.proceed]\r\n  args = [ # one\r\n # two\r\n \"# no\" # three\r\n , [1, # four\r\n ] # five\r\n] # why\r\ntrust = true\r\n",
			"[mcp_servers.proceed]\r\n  # one\r\n  # two\r\n  # three\r\n  # four\r\n  # five\r\n  args = ['mcp', 'x'] # why\r\ntrust = true\r\n",
		},
		"reformatted by the client": {"[mcp_servers.proceed]\ntrust=false\nargs=[\"mcp\",\"x\"]", "[mcp_servers.proceed]\ntrust=false\nargs=[\"mcp\",\"x\"]"},
		"broken":                    {"a = 1\nb = \n", "error: line 2"},
		"inline":                    {"mcp_servers = { other = {} }", "mcp_servers = { other = {}, proceed = { args = ['mcp', 'x'], trust = true } }"},
		"inline, over several lines": {
			"mcp_servers = {\n  proceed = {args=[]}, # a, b\n}\n",
			"mcp_servers = {\n  proceed = {args=['mcp', 'x'], trust = true}, # a, b\n}\n",
		},
		"inline under a header":         {"[mcp_servers]\nproceed = {}\n", "[mcp_servers]\nproceed = { args = ['mcp', 'x'], trust = true}\n"},
		"dotted":                        {"mcp_servers.proceed.args = []\n[b]\n", "mcp_servers.proceed.args = ['mcp', 'x']\nmcp_servers.proceed.trust = true\n[b]\n"},
		"dotted beside ours":            {"mcp_servers.a.b = 1", "mcp_servers.a.b = 1\nmcp_servers.proceed = { args = ['mcp', 'x'], trust = true }\n"},
		"named only by a longer header": {"[mcp_servers.proceed.env]\nA = 'b'\n", "[mcp_servers.proceed.env]\nA = 'b'\n\n" + fresh},
		"only a comment":                {"# mine", "# mine\n\n" + fresh},
		"arrays of tables":              {"[[a]]\nb = 1\n[[a]]\nb = 2\n", "[[a]]\nb = 1\n[[a]]\nb = 2\n\n" + fresh},
		"twin keys":                     {"a = 1\n\na = 2", "error: line 3"},
		"twin tables":                   {"[a]\n[a]", "error: twice"},
		"servers as a value":            {"mcp_servers = []", "error: not a table"},
		"a remote namesake":             {"[mcp_servers.proceed]\nurl = 'https://example.com'", "error: remote server"},
	})
}

func TestHooksAreUpdatedNotDoubled(t *testing.T) {
	t.Parallel()
	const ours = `"command":"/new/proceed-mcp hook claude --expires 1h --state-dir /s","timeout":3660`
	setup := Setup{Program: "/new/proceed-mcp", StateDir: "/s"}
	asks := hookEntry{Event: "PreToolUse", Flags: []string{"--expires", "1h"}, Handler: Handler{Command: "/new/proceed-mcp hook claude --expires 1h --state-dir /s", Timeout: 3660}}
	file := editedFile("", settings.JSON, func(root settings.Table, notes *Notes) error {
		return setup.setHook(root, notes, Clients["claude"], asks)
	})
	old := filepath.ToSlash(t.TempDir())
	within := func(groups string) string { return `{"hooks":{"PreToolUse":[` + groups + `]}}` }
	checkMerges(t, file, map[string]mergeTest{"moved, with a wider matcher": {
		within(`{"matcher":"Bash|AskUserQuestion","hooks":[{"command":"lint"},{"command":"'` + old + `/it'\\''s old/proceed-mcp' hook claude --expires 1h --state-dir '/a; b' --owner c","timeout":5}]}`),
		within(`{"matcher":"Bash|AskUserQuestion","hooks":[{"command":"lint"},{` + ours + `}]}`),
	}})
	const usual = " hook claude --expires 1h --state-dir /s"
	for _, handMade := range []string{
		"tee -a ~/audit.log | /usr/bin/proceed-mcp hook claude --owner work --expires 5m && ~/bin/notify",
		"/new/proceed-mcp" + usual + " 2>>/log", "/new/proceed-mcp" + usual + "\nnotify", "A=1 /new/proceed-mcp" + usual,
		"proceed-mcp" + usual, "$HOME/proceed-mcp" + usual, "/bin/proceed-mcp-audit.sh" + usual,
		"/new/proceed-mcp hook claude --expires 5m --state-dir /s", "sh -c 'proceed-mcp --state-dir /s hook --owner a claude;true'",
	} {
		before := within(`{"hooks":[{"command":` + strconv.Quote(handMade) + `,"timeout":400}]}`)
		if after, notes, err := file.merge([]byte(before), "\n"); string(after) != before || len(notes) != 1 || err != nil {
			t.Errorf("%q gave %s, %q, %v", handMade, after, notes, err)
		}
	}
	for _, theirs := range []string{
		`{"hooks":[{"command":"proceed-mcp hook claude --guard"}]}`,
		`{"hooks":[{"command":"/opt/notify hook claude"}]}`,
	} {
		got, err := merged(t, file, within(theirs))
		if err != nil || !strings.Contains(got, theirs+",") || strings.Count(got, "/new/proceed-mcp") != 1 {
			t.Errorf("%v: %s", err, got)
		}
	}
}

func TestCommandLinesQuoteForTheirShell(t *testing.T) {
	t.Parallel()
	words := []string{"C:/it's here/p.exe", "hook", "$HOME"}
	if got := CommandLine(words, false); got != `'C:/it'\''s here/p.exe' hook '$HOME'` {
		t.Error(got)
	}
	if got := CommandLine(words, true); got != `& 'C:/it''s here/p.exe' hook '$HOME'` {
		t.Error(got)
	}
}
