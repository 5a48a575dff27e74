package judge_test

import (
	"fmt"
	"strings"
	"testing"

	"proceed-mcp/wire/workspace/workspacetest"
)

func TestGitAsksOnlyWhereItWouldPrintASecretFile(t *testing.T) {
	f, repository := withRepository(t)
	repository.Git("add", "-f", ".env")
	repository.Commit("Add the settings")
	repository.Commit("Change a", "a.txt", "changed\n")
	f.WantOffer("exact", `
		git grep TOKEN
		git grep -e x -e hunter
		git grep -v x
		git grep --max-count 3 TOKEN
		git diff origin/not-fetched-yet
		git grep x HEAD~1
		git show HEAD~1
		git show -2
		git log -p
		git log -p -1 -S hunter
		git diff HEAD~2
		git diff HEAD~2..HEAD~1 -- .
		git diff --stat -p HEAD~2 HEAD
		cd src && git log -p`)
	f.WantOffer("read", `
		git grep TODO
		git grep -l TOKEN
		git grep TOKEN -- src
		git show
		git show --stat HEAD~1
		git show HEAD~1:a.txt
		git log --oneline
		git log -p -n 1
		git log -p -- src
		git diff
		git diff HEAD~1
		git diff HEAD~2 -- '*.txt'`)

	repository.Write(".env", "API_TOKEN=hunter3\n")
	f.WantOffer("exact", "git diff \n git diff HEAD")
	f.WantOffer("read", "git diff --stat \n git diff src")
	repository.Git("stash")
	f.WantOffer("exact", "git stash show -p")

	repository.Write("src/tls.key", "new\n")
	f.WantOffer("git add, exact", "git add . && git diff --cached")
}

func TestARemotesPasswordIsASecret(t *testing.T) {
	f, repository := withRepository(t)
	const lines = "git remote -v \n git remote get-url origin \n grep -r example.com ."
	repository.Git("remote", "add", "origin", "ssh://git@example.com/shop")
	f.WantOffer("read", lines)
	repository.Git("remote", "set-url", "origin", "https://ana:hunter2@example.com/shop")
	f.WantOffer("exact", lines)
	f.WantOffer("read", "git remote")
}

func TestALimitOnTheSearchForSecretsAsks(t *testing.T) {
	f := workspacetest.New(t)
	f.Write("long/.env", strings.Repeat("# filler\n", 10_000)+"LATE=1\n")
	f.WantOffer("exact", "grep -r LATE long")
	f.WantOffer("read", "grep -r absent long")
	f.Write("long/.env", strings.Repeat("# filler\n", 120_000))
	f.WantOffer("exact", "grep -r absent long")
	f.WantOffer("read", "grep -r absent --include '*.go' long")

	for i := range 1001 {
		f.Write(fmt.Sprintf("keys/%d.pem", i), "")
	}
	f.WantOffer("exact", "grep -r absent --include '*.go' keys")
}
