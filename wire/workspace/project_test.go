package workspace_test

import (
	"os"
	"os/exec"
	"testing"

	"proceed-mcp/wire/workspace"
)

func TestTheProjectIsTheRepositoryButNeverHome(t *testing.T) {
	f := newFixture(t)
	f.link(f.home+"/shortcut", f.project+"/src")
	// People keep their dotfiles in a repository at home.
	f.write(f.home+"/.git/config", "")
	for folder, want := range map[string]string{
		f.project:               f.project,
		f.project + "/src/deep": f.project,
		f.home + "/shortcut":    f.project,
		f.outside:               f.outside,
		f.home:                  "",
		f.home + "/..":          "",
		"/":                     "",
		"relative":              "",
		"":                      "",
	} {
		if got := workspace.Open(folder, f.state).Project(); got != want && !f.lacksLink(folder) {
			t.Errorf("the project of %q is %q, want %q", folder, got, want)
		}
	}
	f.Workspace = workspace.Open(f.home, f.state)
	f.wantOffer("exact", "ls \n go test \n echo > x")
	f.wantOffer("risky", "rm -rf code")
	if got := f.offer(f.Fetch("https://example.com")) + " " + f.offer(f.Tool("a", "b", nil, "")); got != "fetch tool" {
		t.Errorf("without a project, a fetch and a tool are offered as %q", got)
	}
}

func TestWorktreesAreOneProject(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	f := newFixture(t)
	if err := os.RemoveAll(f.path(".git")); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"init"}, {"commit", "--allow-empty", "-m", "x"}, {"worktree", "add", "../topic"}, {"worktree", "add", ".claude/worktrees/x"}} {
		git := exec.Command("git", append([]string{"-C", f.project, "-c", "user.name=x", "-c", "user.email=x@example.com"}, args...)...)
		if output, err := git.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	topic := f.home + "/code/topic"
	for _, folder := range []string{topic, f.project + "/.claude/worktrees/x"} {
		if got := workspace.Open(folder, f.state).Project(); got != f.project {
			t.Errorf("the project of %s is %q", folder, got)
		}
	}
	f.wantOffer("read", "ls ../topic \n cd ../topic && git status")
	f.wantOffer("risky", "echo > ../topic/.git")
	if a := f.assess(f.Edit(topic+"/migrations/1.sql"), parseRules(t, `{"edit": "migrations/**", "then": "ask"}`)); a.Rule == "" {
		t.Error("a rule's path is not relative to the worktree")
	}
	if a := f.assess(f.Edit(topic+"/migrations/1.sql"), parseRules(t, `{"edit": "~/code/app/migrations/**", "then": "ask"}`)); a.Rule == "" {
		t.Error("a rule's whole path does not reach the worktree")
	}

	// A folder that only claims to be a worktree gets none of the project's grants.
	claim, err := os.ReadFile(topic + "/.git")
	if err != nil {
		t.Fatal(err)
	}
	f.write("../out/.git", string(claim))
	if got := workspace.Open(f.outside, f.state).Project(); got != f.outside {
		t.Errorf("the project of a copy is %q", got)
	}
	f.wantOffer("exact", "ls ../out")

	f.Workspace = workspace.Open(topic, f.state)
	f.wantOffer("read", "cat ../app/a.txt")
}

func TestACallMayRunInAFolderOfItsOwn(t *testing.T) {
	f := newFixture(t)
	for folder, want := range map[string]string{"": "go test", "src": "go test", "away": "exact", f.outside: "exact"} {
		call := f.In(folder).Command("go test")
		if got := f.offer(call); got != want && !f.lacksLink(folder) || call.Project != f.project {
			t.Errorf("in %q: offered %q for the project %q", folder, got, call.Project)
		}
	}
}
