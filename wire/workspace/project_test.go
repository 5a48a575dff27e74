package workspace_test

import (
	"os"
	"os/exec"
	"testing"

	"proceed-mcp/wire/workspace"
	"proceed-mcp/wire/workspace/workspacetest"
)

func TestTheProjectIsTheRepositoryButNeverHome(t *testing.T) {
	f := workspacetest.New(t)
	f.Link(f.Home+"/shortcut", f.Root+"/src")
	// People keep their dotfiles in a repository at home.
	f.Write(f.Home+"/.git/config", "")
	for folder, want := range map[string]string{
		f.Root:               f.Root,
		f.Root + "/src/deep": f.Root,
		f.Home + "/shortcut": f.Root,
		f.Outside:            f.Outside,
		f.Home:               "",
		f.Home + "/..":       "",
		"/":                  "",
		"relative":           "",
		"":                   "",
	} {
		if got := workspace.Open(folder, f.State).Project(); got != want && !f.LacksLink(folder) {
			t.Errorf("the project of %q is %q, want %q", folder, got, want)
		}
	}
	f.Workspace = workspace.Open(f.Home, f.State)
	f.WantOffer("exact", "ls \n go test \n echo > x")
	f.WantOffer("risky", "rm -rf code")
	if got := f.Offer(f.Fetch("https://example.com")) + " " + f.Offer(f.Tool("a", "b", nil, "")); got != "fetch tool" {
		t.Errorf("without a project, a fetch and a tool are offered as %q", got)
	}
}

func TestWorktreesAreOneProject(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	f := workspacetest.New(t)
	if err := os.RemoveAll(f.Path(".git")); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"init"}, {"commit", "--allow-empty", "-m", "x"}, {"worktree", "add", "../topic"}, {"worktree", "add", ".claude/worktrees/x"}} {
		git := exec.Command("git", append([]string{"-C", f.Root, "-c", "user.name=x", "-c", "user.email=x@example.com"}, args...)...)
		if output, err := git.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	topic := f.Home + "/code/topic"
	for _, folder := range []string{topic, f.Root + "/.claude/worktrees/x"} {
		if got := workspace.Open(folder, f.State).Project(); got != f.Root {
			t.Errorf("the project of %s is %q", folder, got)
		}
	}
	f.WantOffer("read", "ls ../topic \n cd ../topic && git status")
	f.WantOffer("risky", "echo > ../topic/.git")
	if a := f.Assess(f.Edit(topic+"/migrations/1.sql"), workspacetest.ParseRules(t, `{"edit": "migrations/**", "then": "ask"}`)); a.Rule == "" {
		t.Error("a rule's path is not relative to the worktree")
	}
	if a := f.Assess(f.Edit(topic+"/migrations/1.sql"), workspacetest.ParseRules(t, `{"edit": "~/code/app/migrations/**", "then": "ask"}`)); a.Rule == "" {
		t.Error("a rule's whole path does not reach the worktree")
	}

	// A folder that only claims to be a worktree gets none of the project's grants.
	claim, err := os.ReadFile(topic + "/.git")
	if err != nil {
		t.Fatal(err)
	}
	f.Write("../out/.git", string(claim))
	if got := workspace.Open(f.Outside, f.State).Project(); got != f.Outside {
		t.Errorf("the project of a copy is %q", got)
	}
	f.WantOffer("exact", "ls ../out")

	f.Workspace = workspace.Open(topic, f.State)
	f.WantOffer("read", "cat ../app/a.txt")
}

func TestACallMayRunInAFolderOfItsOwn(t *testing.T) {
	f := workspacetest.New(t)
	for folder, want := range map[string]string{"": "go test", "src": "go test", "away": "exact", f.Outside: "exact"} {
		call := f.In(folder).Command("go test")
		if got := f.Offer(call); got != want && !f.LacksLink(folder) || call.Project != f.Root {
			t.Errorf("in %q: offered %q for the project %q", folder, got, call.Project)
		}
	}
}
