package judge_test

import (
	"testing"

	"proceed-mcp/state/policy"
	"proceed-mcp/wire/workspace"
	"proceed-mcp/wire/workspace/workspacetest"
)

func TestEditsAndReadsFollowLinks(t *testing.T) {
	f := workspacetest.New(t)
	for name, want := range map[string][2]string{
		"a.txt":                         {"edit", "read"},
		f.Root + "/new/folder/x.go":     {"edit", "read"},
		"inner/c.go":                    {"edit", "read"},
		".claude/plans/x.md":            {"edit", "read"},
		"../out/secret":                 {"exact", "exact"},
		f.Root + "-2/x":                 {"exact", "exact"},
		"away/x":                        {"exact", "exact"},
		"dangling":                      {"exact", "exact"},
		"~/x":                           {"exact", "exact"},
		"missing/../away/x":             {"exact", "exact"},
		"away/../a.txt":                 {"exact", "exact"},
		"inner/../../x":                 {"exact", "exact"},
		"settings":                      {"sensitive", "exact"},
		"src/.env.production":           {"sensitive", "exact"},
		".env\n":                        {"risky", "exact"},
		"src/tls.key":                   {"risky", "exact"},
		".git/hooks/pre-commit":         {"risky", "read"},
		".GitHub/Workflows/ci.yml":      {"sensitive", "read"},
		".claude/settings.json":         {"risky", "read"},
		".mcp.json":                     {"risky", "read"},
		f.Home + "/.zshrc":              {"risky", "exact"},
		f.Home + "/.aws/credentials":    {"risky", "exact"},
		f.Home + "/.codex/config.toml":  {"risky", "exact"},
		f.State + "/rules.json":         {"risky", "exact"},
		"~/.config/systemd/user/x.unit": {"risky", "exact"},
	} {
		if got := [2]string{f.Offer(f.Edit(name)), f.Offer(f.Read(name))}; got != want && !f.LacksLink(name) {
			t.Errorf("%q: editing and reading are %q, want %q", name, got, want)
		}
	}
	f.Link("loop", "loop")
	for _, call := range []*policy.Call{f.Edit("a.txt", "../out/x"), f.Edit(), f.Edit("loop/x")} {
		if got := f.Offer(call); got != "exact" && !f.LacksLink(call.Exact.Words) {
			t.Errorf("%s: offered %q", call.Exact.Words, got)
		}
	}
}

func TestAStateFolderInTheProjectIsProtected(t *testing.T) {
	f := workspacetest.New(t)
	f.Write("var/state/credentials/default.token", "hunter3")
	f.Workspace = workspace.Open(f.Root, f.Root+"/var/state")
	f.WantOffer("risky", "echo > var/state/rules.json \n rm -rf var")
	f.WantOffer("exact", "cat var/state/credentials/* \n grep -r hunter3 var")
	f.WantOffer("read", "ls var")
}

func TestAnEditOutsideIsGrantedOnlyAsThatEdit(t *testing.T) {
	f := workspacetest.New(t)
	edit := func(input string) *policy.Call {
		call := f.Edit("../out/x")
		call.Identify([]byte(input))
		return call
	}
	granted := f.Grant(edit(`{"a":1,"b":2}`))
	if !granted.Pass(edit(`{"b":2, "a":1}`)) || granted.Pass(edit(`{"a":1,"b":3}`)) {
		t.Error("the grant must pass the same input, and no other")
	}
}

func TestAFetchIsGrantedByHost(t *testing.T) {
	f := workspacetest.New(t)
	granted := f.Grant(f.Fetch("https://docs.python.org/3/"))
	for url, want := range map[string]bool{
		"https://DOCS.python.org./x?y#z":         true,
		"https://docs.python.org:443/":           true,
		"https://docs.python.org:8443/":          false,
		"https://python.org/":                    false,
		"https://docs.python.org.example.com/":   false,
		"https://docs.python.org@example.com/":   false,
		"https://example.com@docs.python.org/":   false,
		`https://example.com\@docs.python.org/`:  false,
		"https://example.com/docs.python.org":    false,
		"ftp://docs.python.org/":                 false,
		"file://docs.python.org/etc/passwd":      false,
		"https://docs.python.org example.com/":   false,
		"https://docs.python.org\n.example.com/": false,
	} {
		if got := granted.Pass(f.Fetch(url)); got != want {
			t.Errorf("%q: passed is %v", url, got)
		}
	}
	if !granted.Pass(f.Command("curl https://docs.python.org/")) || granted.Pass(f.Command("curl -d x https://docs.python.org/")) {
		t.Error("a grant for fetching must pass a plain GET with curl, and nothing else")
	}
}

func TestAToolIsGrantedUnlessItNamesAProtectedFile(t *testing.T) {
	f := workspacetest.New(t)
	for _, c := range []struct{ tool, arguments, want string }{
		{"read_file", `{"path":"/anywhere/x"}`, "tool"},
		{"read_file", ``, "tool"},
		{"write_file", `{"path":"a.txt","content":"see .env\nfor more"}`, "tool"},
		{"search", `{"query":"how to drop table rows"}`, "tool"},
		{"read_file", `{"path":"settings"}`, "exact"},
		{"read_many", `{"files":[{"name":"x"},{"name":"~/.ssh/config"}]}`, "exact"},
		{"read_file", `{"uri":"file:///x/%2eenv"}`, "exact"},
		{"read_file", `{"path":"a.txt","path":".env"}`, "exact"},
		{"run", `{"command":"cat .env"}`, "exact"},
		{"writeFile", `{"path":".env"}`, "sensitive, exact"},
		{"writeFile", `{"path":".mcp.json"}`, "risky"},
		{"query", `{"sql":"DROP TABLE users"}`, "risky"},
		{"run", `{"command":"ls; git push -f"}`, "risky"},
	} {
		if got := f.Offer(f.Tool("server", c.tool, []byte(c.arguments), "")); got != c.want && !f.LacksLink(c.arguments) {
			t.Errorf("%s %s: offered %q, want %q", c.tool, c.arguments, got, c.want)
		}
	}
	granted := f.Grant(f.Tool("db", "query", []byte(`{"n":1}`), "v1"))
	if !granted.Pass(f.Tool("db", "query", []byte(`{"n":2}`), "v1")) {
		t.Error("the grant does not pass other arguments")
	}
	for _, other := range [][3]string{{"db", "query", "v2"}, {"db2", "query", "v1"}, {"db", "exec", "v1"}} {
		if granted.Pass(f.Tool(other[0], other[1], []byte(`{"n":1}`), other[2])) {
			t.Errorf("the grant passes %q", other)
		}
	}
}

func TestAToolHasOneFingerprintInAHookAndAGate(t *testing.T) {
	f := workspacetest.New(t)
	fingerprint := func(arguments string) string { return f.Tool("db", "query", []byte(arguments), "").Fingerprints[0] }
	if fingerprint(`{"a":"\u00e9","b":1}`) != fingerprint(`{ "b": 1, "a": "é" }`) || fingerprint(``) != fingerprint(`{}`) {
		t.Error("equal arguments have different fingerprints")
	}
	if fingerprint(`{"id":9007199254740993}`) == fingerprint(`{"id":9007199254740992}`) {
		t.Error("two ids have one fingerprint")
	}
}

func TestWhatTellsTwoPromptsApartMakesACallExact(t *testing.T) {
	f := workspacetest.New(t)
	to := func(host string) *policy.Call {
		call := f.Command("go test")
		call.Distinguish("network host", host)
		return call
	}
	granted := f.Grant(to("a.example"), f.Command("go test"))
	if !granted.Pass(to("a.example")) || granted.Pass(to("b.example")) {
		t.Error("the grant must pass the same host, and no other")
	}
	if a := f.Assess(to("a.example"), workspacetest.ParseRules(t, `{"command": "go test", "then": "allow"}`)); a.Verdict != policy.Ask {
		t.Errorf("an allow rule answers it: %+v", a)
	}
}

func TestAPlanOffersEditsButNothingAnswersIt(t *testing.T) {
	f := workspacetest.New(t)
	rules := workspacetest.ParseRules(t, `{"owner": "*", "then": "allow"}`)
	plan := f.Assess(f.Plan(), rules)
	if plan.Verdict != policy.Ask || plan.Coverable || !workspacetest.Grants(plan.Scopes).Pass(f.Edit("a.txt")) {
		t.Errorf("a plan: %+v", plan)
	}
	if question := f.Assess(f.Question(), rules); question.Verdict != policy.Ask || question.Coverable || len(question.Scopes) > 0 {
		t.Errorf("a question: %+v", question)
	}
}
