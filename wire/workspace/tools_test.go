package workspace_test

import (
	"testing"

	"proceed-mcp/state/policy"
	"proceed-mcp/wire/workspace"
)

func TestEditsAndReadsFollowLinks(t *testing.T) {
	f := newFixture(t)
	for name, want := range map[string][2]string{
		"a.txt":                         {"edit", "read"},
		f.project + "/new/folder/x.go":  {"edit", "read"},
		"inner/c.go":                    {"edit", "read"},
		".claude/plans/x.md":            {"edit", "read"},
		"../out/secret":                 {"exact", "exact"},
		f.project + "-2/x":              {"exact", "exact"},
		"away/x":                        {"exact", "exact"},
		"dangling":                      {"exact", "exact"},
		"~/x":                           {"exact", "exact"},
		"missing/../away/x":             {"exact", "exact"},
		"away/../a.txt":                 {"exact", "exact"},
		"inner/../../x":                 {"exact", "exact"},
		"settings":                      {"risky", "exact"},
		"src/.env.production":           {"risky", "exact"},
		".env\n":                        {"risky", "exact"},
		"src/tls.key":                   {"risky", "exact"},
		".git/hooks/pre-commit":         {"risky", "exact"},
		".GitHub/Workflows/ci.yml":      {"risky", "exact"},
		".claude/settings.json":         {"risky", "exact"},
		".mcp.json":                     {"risky", "exact"},
		f.home + "/.zshrc":              {"risky", "exact"},
		f.home + "/.aws/credentials":    {"risky", "exact"},
		f.home + "/.codex/config.toml":  {"risky", "exact"},
		f.state + "/rules.json":         {"risky", "exact"},
		"~/.config/systemd/user/x.unit": {"risky", "exact"},
	} {
		if got := [2]string{f.offer(f.Edit(name)), f.offer(f.Read(name))}; got != want && !f.lacksLink(name) {
			t.Errorf("%q: editing and reading are %q, want %q", name, got, want)
		}
	}
	f.link("loop", "loop")
	for _, call := range []*policy.Call{f.Edit("a.txt", "../out/x"), f.Edit(), f.Edit("loop/x")} {
		if got := f.offer(call); got != "exact" && !f.lacksLink(call.Exact.Words) {
			t.Errorf("%s: offered %q", call.Exact.Words, got)
		}
	}
}

func TestAStateFolderInTheProjectIsProtected(t *testing.T) {
	f := newFixture(t)
	f.write("var/state/credentials/default.token", "hunter3")
	f.Workspace = workspace.Open(f.project, f.project+"/var/state")
	f.wantOffer("risky", "echo > var/state/rules.json \n rm -rf var")
	f.wantOffer("exact", "cat var/state/credentials/* \n grep -r hunter3 var")
	f.wantOffer("read", "ls var")
}

func TestAnEditOutsideIsGrantedOnlyAsThatEdit(t *testing.T) {
	f := newFixture(t)
	edit := func(input string) *policy.Call {
		call := f.Edit("../out/x")
		call.Identify([]byte(input))
		return call
	}
	granted := f.grant(edit(`{"a":1,"b":2}`))
	if !granted.pass(edit(`{"b":2, "a":1}`)) || granted.pass(edit(`{"a":1,"b":3}`)) {
		t.Error("the grant must pass the same input, and no other")
	}
}

func TestAFetchIsGrantedByHost(t *testing.T) {
	f := newFixture(t)
	granted := f.grant(f.Fetch("https://docs.python.org/3/"))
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
		if got := granted.pass(f.Fetch(url)); got != want {
			t.Errorf("%q: passed is %v", url, got)
		}
	}
	if granted.pass(f.Command("curl https://docs.python.org/")) {
		t.Error("a grant for fetching passes curl")
	}
}

func TestAToolIsGrantedUnlessItNamesAProtectedFile(t *testing.T) {
	f := newFixture(t)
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
		{"writeFile", `{"path":".env"}`, "risky"},
		{"query", `{"sql":"DROP TABLE users"}`, "risky"},
		{"run", `{"command":"ls; git push -f"}`, "risky"},
	} {
		if got := f.offer(f.Tool("server", c.tool, []byte(c.arguments), "")); got != c.want && !f.lacksLink(c.arguments) {
			t.Errorf("%s %s: offered %q, want %q", c.tool, c.arguments, got, c.want)
		}
	}
	granted := f.grant(f.Tool("db", "query", []byte(`{"n":1}`), "v1"))
	if !granted.pass(f.Tool("db", "query", []byte(`{"n":2}`), "v1")) {
		t.Error("the grant does not pass other arguments")
	}
	for _, other := range [][3]string{{"db", "query", "v2"}, {"db2", "query", "v1"}, {"db", "exec", "v1"}} {
		if granted.pass(f.Tool(other[0], other[1], []byte(`{"n":1}`), other[2])) {
			t.Errorf("the grant passes %q", other)
		}
	}
}

func TestAToolHasOneFingerprintInAHookAndAGate(t *testing.T) {
	f := newFixture(t)
	fingerprint := func(arguments string) string { return f.Tool("db", "query", []byte(arguments), "").Fingerprints[0] }
	if fingerprint(`{"a":"\u00e9","b":1}`) != fingerprint(`{ "b": 1, "a": "é" }`) || fingerprint(``) != fingerprint(`{}`) {
		t.Error("equal arguments have different fingerprints")
	}
	if fingerprint(`{"id":9007199254740993}`) == fingerprint(`{"id":9007199254740992}`) {
		t.Error("two ids have one fingerprint")
	}
}

func TestWhatTellsTwoPromptsApartMakesACallExact(t *testing.T) {
	f := newFixture(t)
	to := func(host string) *policy.Call {
		call := f.Command("go test")
		call.Distinguish("network host", host)
		return call
	}
	granted := f.grant(to("a.example"), f.Command("go test"))
	if !granted.pass(to("a.example")) || granted.pass(to("b.example")) {
		t.Error("the grant must pass the same host, and no other")
	}
	if a := f.assess(to("a.example"), parseRules(t, `{"command": "go test", "then": "allow"}`)); a.Verdict != policy.Ask {
		t.Errorf("an allow rule answers it: %+v", a)
	}
}

func TestAPlanOffersEditsButNothingAnswersIt(t *testing.T) {
	f := newFixture(t)
	rules := parseRules(t, `{"owner": "*", "then": "allow"}`)
	plan := f.assess(f.Plan(), rules)
	if plan.Verdict != policy.Ask || plan.Coverable || !grants(plan.Scopes).pass(f.Edit("a.txt")) {
		t.Errorf("a plan: %+v", plan)
	}
	if question := f.assess(f.Question(), rules); question.Verdict != policy.Ask || question.Coverable || len(question.Scopes) > 0 {
		t.Errorf("a question: %+v", question)
	}
}
