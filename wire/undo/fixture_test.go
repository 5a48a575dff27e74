package undo

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"proceed-mcp/state/home"
	"proceed-mcp/wire/git"
	"proceed-mcp/wire/git/gittest"
)

// fixture is a project and a state folder.
type fixture struct {
	gittest.Folder
	stateDir string
}

func newFixture(project gittest.Folder) fixture {
	f := fixture{project, filepath.Join(project.T.TempDir(), "state")}
	f.configure(`"seconds": 10`)
	return f
}

// configure sets the members of "snapshots" in config.json.
func (f fixture) configure(settings string) {
	f.ok(home.MakePrivateDir(f.stateDir))
	f.ok(os.WriteFile(filepath.Join(f.stateDir, home.ConfigName), []byte(`{"schema_version": 2, "broker": {"port": 1},
		"telegram": {"token_env": "`+home.TokenEnv+`"}, "snapshots": {`+settings+`}}`), 0o600))
}

func (f fixture) ok(err error) {
	f.T.Helper()
	if err != nil {
		f.T.Fatal(err)
	}
}

func (f fixture) act(only git.State, names ...string) Act {
	act := Act{Project: f.Root, Agent: "claude", Session: "s", Text: "the act"}
	for _, name := range names {
		act.Targets = append(act.Targets, Target{Path: f.Path(name), Only: only})
	}
	return act
}

func (f fixture) keep(act Act) Kept {
	f.T.Helper()
	kept, err := Keep(f.T.Context(), f.stateDir, act)
	f.ok(err)
	return kept
}

func (f fixture) plan(id string) *Plan {
	f.T.Helper()
	plan, err := PlanFor(f.T.Context(), f.stateDir, id)
	f.ok(err)
	return plan
}

// undo restores a snapshot, of which nothing may fail.
func (f fixture) undo(id string) Result {
	f.T.Helper()
	result, err := f.plan(id).Apply(f.T.Context())
	if err != nil || len(result.Failures) > 0 {
		f.T.Fatalf("undo: %v, %v", err, result.Failures)
	}
	return result
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
