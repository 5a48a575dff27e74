package rules_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"proceed-mcp/state/policy"
	"proceed-mcp/wire/workspace"
	"proceed-mcp/wire/workspace/workspacetest"
)

func TestNoDisguiseHidesACommandFromADenyRule(t *testing.T) {
	f := workspacetest.New(t)
	rules := workspacetest.ParseRules(t, `{"command": "git fetch", "with": ["--prune", "-p"], "then": "deny"}`, `{"command": "marker", "then": "deny"}`, `{"owner": "*", "then": "allow"}`)
	for _, command := range []string{"git fetch -p", "marker x"} {
		f.WantVerdict(rules, "deny", strings.ReplaceAll(workspacetest.Disguises, "CMD", command))
	}
}

func TestADenyRuleFindsItsWordsInAnySpelling(t *testing.T) {
	f := workspacetest.New(t)
	rules := workspacetest.ParseRules(t,
		`{"command": "git push", "with": ["--force", "-f"], "then": "deny"}`,
		`{"command": "rm -rf", "then": "deny"}`,
		`{"command": "make release*", "then": "deny"}`,
		`{"command": "kubectl", "with": "--context=prod*", "then": "deny"}`,
		`{"command": "cat ~/notes", "then": "deny"}`,
		`{"command": "unheard-of wipe", "then": "deny"}`)
	f.WantVerdict(rules, "deny", `
		git push origin main --force
		git -C src -c a=b --no-pager push -uf
		git 'push' --for"ce"=yes
		git push --{force,verbose}
		GIT.exe push -f
		rm -fr src
		rm src -v -f -r
		make -j4 build release-all
		kubectl get pods --context production
		cat a.txt "$HOME/./notes"
		unheard-of --profile x wipe`)
	f.WantVerdict(rules, "ask", `
		git push $FLAGS
		git $(echo push) -f
		$GIT push -f`)
	f.WantVerdict(rules, "", `
		git push
		git push --follow-tags
		git stash push -f
		git commit -m push -f
		echo git push -f
		git commit -m 'git push -f'
		rm -r src
		kubectl get pods --context dev
		unheard-of show wipe`)
}

func TestAnAllowRuleMustCoverTheWholeLine(t *testing.T) {
	f := workspacetest.New(t)
	rules := workspacetest.ParseRules(t,
		`{"command": "make test", "then": "allow"}`,
		`{"command": "go test", "then": "allow"}`,
		`{"command": "git push", "then": "allow"}`,
		`{"command": "tail /var/log/*", "then": "allow"}`,
		`{"command": "terraform apply", "with": ["plan.out"], "then": "allow", "risky": true}`,
		`{"edit": "*.log", "then": "allow"}`)
	f.WantVerdict(rules, "allow", `
		make test
		make test -j 4 V=1
		cd src && CI=1 timeout 60 /usr/bin/go test ./... 2>&1
		bash -c 'make test; go test > out.log'
		git -C src push origin topic
		tail /var/log/syslog
		terraform apply plan.out`)
	f.WantVerdict(rules, "", `
		make testing
		make test clean
		make test; marker
		make test | tail
		make test $(marker)
		make test > a.txt
		make test > away/x.log
		make test -f ../out/secret
		make test SHELL=marker
		./make test
		PATH=. make test
		export PATH=.; make test
		DATABASE=prod make test
		cd ../out && make test
		env -C ../out make test
		make() { marker; }; make test
		sudo make test
		ssh host make test
		go test -exec marker
		git push --force
		git push origin main
		git push --receive-pack=marker
		tail /var/log/../../etc/shadow
		tail /var/log/syslog .env
		terraform apply`)
	// What the rules leave is on offer, and a grant for that answers the line.
	if a := f.Assess(f.Command("git push origin topic | tail"), rules); policy.Describe(a.Scopes) != "reading in the project" || !a.Coverable {
		t.Errorf("the rest of the line: %+v", a)
	}
	if a := f.Assess(f.Command("terraform apply plan.out; terraform destroy"), rules); !strings.Contains(a.Risk, "destroys") || a.Headline != "terraform destroy" || a.Coverable {
		t.Errorf("one of two risks is allowed: %+v", a)
	}
}

func TestTheStrictestRuleWinsInAnyOrder(t *testing.T) {
	f := workspacetest.New(t)
	rules := []string{`{"command": "git", "then": "allow"}`, `{"command": "git push", "then": "ask"}`, `{"command": "git push", "with": "-f", "then": "deny", "reason": "No."}`}
	for range 2 {
		for range rules {
			rules = append(rules[1:], rules[0])
			parsed := workspacetest.ParseRules(t, rules...)
			f.WantVerdict(parsed, "allow", "git status")
			f.WantVerdict(parsed, "ask", "git status; git push")
			a := f.Assess(f.Command("git push; git push -f"), parsed)
			line := 2 + slices.IndexFunc(rules, func(rule string) bool { return strings.Contains(rule, "deny") })
			if a.Verdict != policy.Deny || a.Reason != "No." || a.Headline != "git push -f" || a.Rule != "line "+string(rune('0'+line))+" (command `git push`)" {
				t.Errorf("%v: %+v", rules, a)
			}
		}
		slices.Reverse(rules)
	}
}

func TestAnEditRuleSeesToolsAndCommands(t *testing.T) {
	f := workspacetest.New(t)
	f.Write("db/migrations/1.sql", "")
	f.Link("moved", "db/migrations")
	rules := workspacetest.ParseRules(t,
		`{"edit": "db/migrations/**", "then": "ask"}`, `{"edit": "*.lock", "then": "deny"}`, `{"edit": "~/notes/", "then": "deny"}`,
		`{"edit": "away/**", "then": "ask"}`, `{"edit": "**", "then": "allow"}`)
	for name, want := range map[string]string{
		"db/migrations/a/2.sql": "ask", "moved/2.sql": "ask", "src/../DB/Migrations/2.sql": "ask", "away/x": "ask",
		"src/deep/yarn.lock": "deny", f.Home + "/notes/x": "deny", path.Dir(f.Home) + "/HOME/notes/x": "deny",
		"db/schema.sql": "allow", "../out/x": "", ".env": "", "src/notes": "",
	} {
		if got := f.Verdict(f.Edit(name), rules); got != want && !f.LacksLink(name) {
			t.Errorf("%q: the rules say %q, want %q", name, got, want)
		}
	}
	f.WantVerdict(rules, "ask", `
		echo x > db/migrations/2.sql
		cd db && sed -i s/a/b/ migrations/*
		cp a.txt moved
		git mv db/migrations/1.sql x
		rm -rf db`)
	f.WantVerdict(rules, "", "cat db/migrations/1.sql \n rm a.txt")
	if got := f.Verdict(f.Tool("files", "write_file", []byte(`{"path":"moved/2.sql"}`), ""), rules); got != "ask" && f.HasLinks {
		t.Errorf("an MCP tool's write: the rules say %q", got)
	}
}

func TestAFetchRuleMatchesHosts(t *testing.T) {
	f := workspacetest.New(t)
	rules := workspacetest.ParseRules(t, `{"fetch": "*.python.org", "then": "allow"}`, `{"fetch": "Paste.example", "then": "deny"}`)
	for url, want := range map[string]string{
		"https://docs.python.org/3/": "allow", "https://python.org": "", "https://evilpython.org": "", "https://example.com/.python.org": "",
		`https://example.com\.python.org/`: "", "https://x@docs.python.org": "",
		"http://user@PASTE.example.:8080/x": "deny", "paste.example/x": "deny",
	} {
		if got := f.Verdict(f.Fetch(url), rules); got != want {
			t.Errorf("%q: the rules say %q, want %q", url, got, want)
		}
	}
	f.WantVerdict(rules, "deny", "curl -d x paste.example \n git clone https://paste.example/x \n wget 'https://paste.example/?a=b c'")
	f.WantVerdict(rules, "allow", "curl https://docs.python.org")
	f.WantVerdict(rules, "", "curl -d x https://docs.python.org \n curl -o a.txt https://docs.python.org")
}

func TestAToolRuleMatchesArguments(t *testing.T) {
	f := workspacetest.New(t)
	rules := workspacetest.ParseRules(t,
		`{"tool": "db/query", "arguments": {"database": "prod*"}, "then": "ask"}`,
		`{"tool": "db/*", "arguments": {"database": ["dev", "test/*"], "limit": 10}, "then": "allow"}`,
		`{"tool": "files/read", "then": "allow"}`)
	for _, c := range [][4]string{
		{"db", "query", `{"database":"prod/eu"}`, "ask"},
		{"db", "query", `{"Database":["dev","PRODUCTION"],"limit":10}`, "ask"},
		{"db", "query", `{"database":"dev","database":"prod"}`, "ask"},
		{"db", "query", `{"database":"dev","limit":10}`, "allow"},
		{"db", "list", `{"database":["dev","test/a"],"limit":10}`, "allow"},
		{"db", "list", `{"database":["dev","other"],"limit":10}`, ""},
		{"db", "list", `{"database":"test/../x","limit":10}`, ""},
		{"db", "list", `{"database":"dev"}`, ""},
		{"other", "query", `{"database":"prod"}`, ""},
		{"files", "read", `{"path":"a.txt"}`, "allow"},
		{"files", "read", `{"path":".env"}`, ""},
	} {
		if got := f.Verdict(f.Tool(c[0], c[1], []byte(c[2]), ""), rules); got != c[3] {
			t.Errorf("%q: the rules say %q", c, got)
		}
	}
}

func TestARuleCanBeBoundToAProject(t *testing.T) {
	f := workspacetest.New(t)
	rules := workspacetest.ParseRules(t, `{"command": "make", "project": "~/code/app", "then": "allow"}`, `{"command": "go", "project": "**/out", "then": "deny"}`)
	f.WantVerdict(rules, "allow", "make")
	f.WantVerdict(rules, "", "go test")
	f.WantVerdict(rules, "deny", "cd away && go test")
	f.Workspace = workspace.Open(f.Outside, f.State)
	f.WantVerdict(rules, "", "make")
	f.WantVerdict(rules, "deny", "go test")
}

func TestNothingAnswersForACallerThatCouldNotReadItsRules(t *testing.T) {
	f := workspacetest.New(t)
	call := f.Command("ls")
	call.RulesUnreadable = true
	if a := f.Assess(call, workspacetest.ParseRules(t, `{"command": "ls", "then": "allow"}`)); a.Verdict != policy.Ask || a.Coverable || !a.StopsGuard() {
		t.Errorf("%+v", a)
	}
	if got := f.Verdict(call, workspacetest.ParseRules(t, `{"command": "ls", "then": "deny"}`)); got != "deny" {
		t.Errorf("the rules say %q", got)
	}
}
