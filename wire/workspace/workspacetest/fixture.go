// Package workspacetest judges calls in a scratch project, for the tests of the policy's packages.
package workspacetest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/rules"
	"proceed-mcp/state/symlinktest"
	"proceed-mcp/wire/workspace"
)

// Fixture is a home folder with a project, a state folder, and a folder outside both.
type Fixture struct {
	*workspace.Workspace
	TB                         testing.TB
	Home, Root, Outside, State string
	HasLinks                   bool
}

// New makes the folders, and opens the project.
func New(tb testing.TB) *Fixture {
	tb.Helper()
	top, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	home := filepath.ToSlash(top) + "/home"
	f := &Fixture{TB: tb, Home: home, Root: home + "/code/app", Outside: home + "/code/out", State: home + "/state"}
	tb.Setenv("HOME", home)
	tb.Setenv("USERPROFILE", home)
	for _, name := range []string{".git/config", "a.txt", "src/a.go", "src/b.go", "src/deep/c.go", "run.sh", "../out/secret", "../../state/config.json"} {
		f.Write(name, "text\n")
	}
	f.Write(".env", "API_TOKEN=hunter2\n")
	f.HasLinks = symlinktest.Available(tb)
	f.Link("away", "../out")
	f.Link("inner", "src/deep")
	f.Link("src/notes", "../../out/secret")
	f.Link("settings", ".env")
	f.Link("dangling", "../out/new")
	f.Workspace = workspace.Open(f.Root, f.State)
	return f
}

// Path makes a name in the project absolute.
func (f *Fixture) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(f.Root, name)
}

// Write makes a file and its folders.
func (f *Fixture) Write(name, text string) {
	f.TB.Helper()
	if err := os.MkdirAll(filepath.Dir(f.Path(name)), 0o755); err != nil {
		f.TB.Fatal(err)
	}
	if err := os.WriteFile(f.Path(name), []byte(text), 0o700); err != nil {
		f.TB.Fatal(err)
	}
}

// Link makes a link, where the system allows it.
func (f *Fixture) Link(name, target string) {
	f.TB.Helper()
	if !f.HasLinks {
		return
	}
	if err := os.Symlink(filepath.FromSlash(target), f.Path(name)); err != nil {
		f.TB.Fatal(err)
	}
}

var linkNames = regexp.MustCompile(`\b(away|inner|dangling|moved|shortcut|loop)\b|src/n[o*?]|/aw\*|\bsettings($|[^.])`)

// LacksLink reports whether a case names a link where none can be made. The other cases still run there.
func (f *Fixture) LacksLink(text string) bool { return !f.HasLinks && linkNames.MatchString(text) }

// Assess judges a call as the broker would, after it has crossed the link.
func (f *Fixture) Assess(call *policy.Call, rules *rules.Set) policy.Assessment {
	f.TB.Helper()
	var received policy.Call
	sent, err := json.Marshal(call)
	if err == nil {
		err = json.Unmarshal(sent, &received)
	}
	if err == nil {
		err = received.Validate()
	}
	if err != nil {
		f.TB.Fatalf("%.200q does not cross the link: %v", call.Exact.Words, err)
	}
	return rules.Assess(policy.Query{Owner: "default", Call: &received})
}

// Offer puts what is on offer in a few words: "risky", "exact", or a list such as "go test, read".
func (f *Fixture) Offer(call *policy.Call) string {
	f.TB.Helper()
	a := f.Assess(call, nil)
	if a.Risk != "" {
		if len(a.Scopes) > 0 || a.Coverable || !a.StopsGuard() {
			f.TB.Errorf("a risky call is on offer, or passes the guard: %+v", a)
		}
		return "risky"
	}
	if a.StopsGuard() != (a.Sensitive != "") {
		f.TB.Errorf("the guard stops a call that is not risky: %+v", a)
	}
	var names []string
	for _, scope := range a.Scopes {
		if scope.Kind == policy.ScopeCommand {
			names = append(names, strings.Split(scope.Words, "`")[1])
		} else {
			names = append(names, string(scope.Kind))
		}
	}
	return strings.Join(names, ", ")
}

// Grants are scopes that a person has granted.
type Grants []policy.Scope

// Grant returns what is on offer for the calls.
func (f *Fixture) Grant(calls ...*policy.Call) (granted Grants) {
	f.TB.Helper()
	for _, call := range calls {
		granted = append(granted, f.Assess(call, nil).Scopes...)
	}
	return granted
}

// Pass reports whether the grants answer a call.
func (g Grants) Pass(call *policy.Call) bool {
	a := new(rules.Set).Assess(policy.Query{Call: call})
	return a.Coverable && !slices.ContainsFunc(a.Scopes, func(needed policy.Scope) bool {
		return !slices.ContainsFunc(g, func(held policy.Scope) bool { return held.Kind == needed.Kind && held.Key == needed.Key })
	})
}

// Lines splits a table of commands. In it, ⏎ is a line break within a command and ´ is a backquote.
func Lines(table string) (all []string) {
	for line := range strings.Lines(strings.TrimSpace(table)) {
		all = append(all, strings.NewReplacer("⏎", "\n", "´", "`").Replace(strings.TrimSpace(line)))
	}
	return all
}

// WantOffer checks the Offer for each line.
func (f *Fixture) WantOffer(want, table string) {
	f.TB.Helper()
	for _, line := range Lines(table) {
		if got := f.Offer(f.Command(line)); got != want && !f.LacksLink(line) {
			f.TB.Errorf("%q: offered %q, want %q", line, got, want)
		}
	}
}

// WantRisk checks that the risk of each line has some words.
func (f *Fixture) WantRisk(words, table string) {
	f.TB.Helper()
	for _, line := range Lines(table) {
		if risk := f.Assess(f.Command(line), nil).Risk; !strings.Contains(risk, words) {
			f.TB.Errorf("%q: the risk is %q, want one about %q", line, risk, words)
		}
	}
}

// ParseRules reads the entries of a rules file. The first is on line 2.
func ParseRules(tb testing.TB, entries ...string) *rules.Set {
	tb.Helper()
	parsed, err := rules.Parse([]byte("{\"rules\": [\n" + strings.Join(entries, ",\n") + "]}"))
	if err != nil {
		tb.Fatal(err)
	}
	return parsed
}

// Verdict is "deny", "ask" or "allow" if a rule said so, and otherwise "".
func (f *Fixture) Verdict(call *policy.Call, rules *rules.Set) string {
	f.TB.Helper()
	a := f.Assess(call, rules)
	if a.Rule == "" {
		return ""
	}
	if a.Coverable || len(a.Scopes) > 0 || a.StopsGuard() != (a.Verdict != policy.Allow) {
		f.TB.Errorf("a rule has decided, but a grant or the guard disagrees: %+v", a)
	}
	return [...]string{policy.Ask: "ask", policy.Allow: "allow", policy.Deny: "deny"}[a.Verdict]
}

// WantVerdict checks the Verdict of each line.
func (f *Fixture) WantVerdict(rules *rules.Set, want, table string) {
	f.TB.Helper()
	for _, line := range Lines(table) {
		if got := f.Verdict(f.Command(line), rules); got != want && !f.LacksLink(line) {
			f.TB.Errorf("%q: the rules say %q, want %q", line, got, want)
		}
	}
}

// Disguises are ways to run a command, which stands for CMD and has no quotes.
const Disguises = `
	CMD
	ls && CMD
	ls || CMD &
	ls | CMD
	(ls; { CMD; })
	echo "$(CMD)"
	echo ´CMD´
	echo ${X:-$(CMD)}
	echo $(( $(CMD) + 1 ))
	cat <(CMD)
	cat <<EOF⏎$(CMD)⏎EOF
	X=$(CMD)
	export X="$(CMD)"
	ls > "$(CMD)"
	if true; then CMD; fi
	while ! CMD; do sleep 1; done
	for i in 1 2; do CMD; done
	case x in x) CMD;; esac
	[[ -n $(CMD) ]]
	f() { CMD; }; f
	time CMD
	A=b CMD
	env -i A=b CMD
	env -S 'CMD'
	timeout -s KILL 5 nice -n 5 nohup command CMD
	exec CMD
	\CMD
	/usr/bin/CMD
	../out/CMD
	X='CMD'; $X
	bash -c 'CMD'
	sh -euc "bash -lc 'CMD'"
	eval 'CMD'
	trap 'CMD' EXIT
	echo 'CMD' | sh
	bash <<'EOF'⏎CMD⏎EOF
	echo x | xargs -n 1 CMD
	find . -name x -exec CMD \;
	watch -n 5 CMD
	ssh -p 22 host 'CMD'
	uv run CMD
	docker exec -it box CMD
	docker run --rm -v a:b image CMD
	unheard-of --flag CMD
	git submodule foreach 'CMD'
	CMD⏎if then (
	echo "$(cat <<'EOF'⏎EOF)"; CMD; echo "$(⏎EOF⏎)"
	cat <<E\⏎OF⏎$(CMD)⏎EOF
	echo $\⏎(CMD)
	echo # \⏎CMD`
