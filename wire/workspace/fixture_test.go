package workspace_test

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

// fixture is a home folder with a project, a state folder, and a folder outside both.
type fixture struct {
	*workspace.Workspace
	tb                            testing.TB
	home, project, outside, state string
	hasLinks                      bool
}

func newFixture(tb testing.TB) *fixture {
	tb.Helper()
	top, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	home := filepath.ToSlash(top) + "/home"
	f := &fixture{tb: tb, home: home, project: home + "/code/app", outside: home + "/code/out", state: home + "/state"}
	tb.Setenv("HOME", home)
	tb.Setenv("USERPROFILE", home)
	for _, name := range []string{".git/config", "a.txt", "src/a.go", "src/b.go", "src/deep/c.go", "run.sh", "../out/secret", "../../state/config.json"} {
		f.write(name, "text\n")
	}
	f.write(".env", "API_TOKEN=hunter2\n")
	f.hasLinks = symlinktest.Available(tb)
	f.link("away", "../out")
	f.link("inner", "src/deep")
	f.link("src/notes", "../../out/secret")
	f.link("settings", ".env")
	f.link("dangling", "../out/new")
	f.Workspace = workspace.Open(f.project, f.state)
	return f
}

func (f *fixture) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(f.project, name)
}

func (f *fixture) write(name, text string) {
	f.tb.Helper()
	if err := os.MkdirAll(filepath.Dir(f.path(name)), 0o755); err != nil {
		f.tb.Fatal(err)
	}
	if err := os.WriteFile(f.path(name), []byte(text), 0o700); err != nil {
		f.tb.Fatal(err)
	}
}

func (f *fixture) link(name, target string) {
	f.tb.Helper()
	if !f.hasLinks {
		return
	}
	if err := os.Symlink(filepath.FromSlash(target), f.path(name)); err != nil {
		f.tb.Fatal(err)
	}
}

var linkNames = regexp.MustCompile(`\b(away|inner|dangling|moved|shortcut|loop)\b|src/n[o*?]|/aw\*|\bsettings($|[^.])`)

// lacksLink reports whether a case names a link where none can be made. The other cases still run there.
func (f *fixture) lacksLink(text string) bool { return !f.hasLinks && linkNames.MatchString(text) }

// assess judges a call as the broker would, after it has crossed the link.
func (f *fixture) assess(call *policy.Call, rules *rules.Set) policy.Assessment {
	f.tb.Helper()
	var received policy.Call
	sent, err := json.Marshal(call)
	if err == nil {
		err = json.Unmarshal(sent, &received)
	}
	if err == nil {
		err = received.Validate()
	}
	if err != nil {
		f.tb.Fatalf("%.200q does not cross the link: %v", call.Exact.Words, err)
	}
	return rules.Assess(policy.Query{Owner: "default", Call: &received})
}

// offer puts what is on offer in a few words: "risky", "exact", or a list such as "go test, read".
func (f *fixture) offer(call *policy.Call) string {
	f.tb.Helper()
	a := f.assess(call, nil)
	if a.Risk != "" {
		if len(a.Scopes) > 0 || a.Coverable || !a.StopsGuard() {
			f.tb.Errorf("a risky call is on offer, or passes the guard: %+v", a)
		}
		return "risky"
	}
	if a.StopsGuard() {
		f.tb.Errorf("the guard stops a call that is not risky: %+v", a)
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

// grants are scopes that a person has granted.
type grants []policy.Scope

func (f *fixture) grant(calls ...*policy.Call) (granted grants) {
	f.tb.Helper()
	for _, call := range calls {
		granted = append(granted, f.assess(call, nil).Scopes...)
	}
	return granted
}

func (g grants) pass(call *policy.Call) bool {
	a := new(rules.Set).Assess(policy.Query{Call: call})
	return a.Coverable && !slices.ContainsFunc(a.Scopes, func(needed policy.Scope) bool {
		return !slices.ContainsFunc(g, func(held policy.Scope) bool { return held.Kind == needed.Kind && held.Key == needed.Key })
	})
}

// lines splits a table of commands. In it, ⏎ is a line break within a command and ´ is a backquote.
func lines(table string) (all []string) {
	for line := range strings.Lines(strings.TrimSpace(table)) {
		all = append(all, strings.NewReplacer("⏎", "\n", "´", "`").Replace(strings.TrimSpace(line)))
	}
	return all
}

func (f *fixture) wantOffer(want, table string) {
	f.tb.Helper()
	for _, line := range lines(table) {
		if got := f.offer(f.Command(line)); got != want && !f.lacksLink(line) {
			f.tb.Errorf("%q: offered %q, want %q", line, got, want)
		}
	}
}
