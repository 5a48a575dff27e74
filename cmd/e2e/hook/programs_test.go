package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/state/symlinktest"
	"proceed-mcp/wire/git/gittest"
)

// shopRepository makes the folder that hook events name a real repository.
func shopRepository(t *testing.T, r *rigtest.Rig, files ...string) gittest.Folder {
	t.Helper()
	return gittest.Folder{T: t, Root: filepath.Join(r.Home, "shop")}.Init(files...)
}

// guardLine gives a line to Claude Code's guard. With no broker, a question goes to the desk at once.
func guardLine(r *rigtest.Rig, line string) rig.Result {
	point := e2etest.HookPoints()["claude pretool"]
	return r.Wait(e2etest.StartHook(r, point.Running(r, line), "claude", "--guard"))
}

func promptLine(r *rigtest.Rig, line string) *rig.Process {
	return e2etest.StartHook(r, e2etest.HookPoints()["claude request"].Running(r, line), "claude")
}

func TestTheGuardKnowsAProgramUnderAnyName(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	shopRepository(t, r, "a.txt", "committed\n")
	e2etest.WantText(t, guardLine(r, "ls -d ~/*/ | xargs -I{} sh -c 'rm -rf {}'").Stdout, "deletes the project")
	e2etest.PutInHome(r, "notes/a.md", "the only copy\n")
	for line, risk := range map[string]string{
		"helm3 uninstall web":                       "destroys infrastructure",
		"terraform1.9 apply":                        "deploys",
		"nerdctl compose down -v":                   "destroys infrastructure",
		"podman-compose down -v":                    "destroys infrastructure",
		"./scripts/deploy.sh run prod":              "deploys",
		"kubectl delete namespace help":             "destroys infrastructure",
		"ls -d ~/*/ | xargs -I{} sh -c 'rm -rf {}'": "not known yet",
		"git checkout -- $(git diff --name-only)":   "discards work",
		"shred a.txt":                               "nothing can bring it back",
	} {
		e2etest.WantText(t, guardLine(r, line).Stdout, risk)
	}
	for _, line := range []string{
		"echo Fix > .git/COMMIT_MSG", "sed -i s/a/b/ .env.example", "git gc --prune=never", "make -n deploy",
		"git restore --stage .", "git reset --hard", "git clean -fd",
	} {
		if result := guardLine(r, line); result != (rig.Result{}) {
			t.Errorf("%q: want silence; got %v", line, result)
		}
	}
}

func TestARuleMatchesWhatItsWriterMeant(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	for pasted, form := range map[string]string{
		`"command": "Bash(git push:*)"`:           `"command": "git push"`,
		`"tool": "Bash(npm run test *)"`:          `"command": "npm run test"`,
		`"edit": "Edit(docs/**)"`:                 `"edit": "docs/**"`,
		`"fetch": "WebFetch(domain:example.com)"`: `"fetch": "example.com"`,
		`"tool": "mcp__db__query"`:                `"tool": "db/query"`,
		`"command": "npm install:*"`:              `leave out ":*"`,
		`"command": "rm:*"`:                       `leave out ":*"`,
	} {
		e2etest.SaveHookRules(r, `{`+pasted+`, "then": "deny"}`)
		e2etest.WantText(t, r.Wait(r.Launch(r.Command("rules", "check"))).Stderr, form)
	}

	e2etest.SaveHookRules(r, `{"command": "npm install", "then": "deny"}, {"command": "npm run test:*", "then": "deny"},
		{"command": "kubectl get pods --namespace=prod", "then": "deny"}, {"edit": "~/etc/**", "then": "deny"}`)
	for _, line := range []string{"npm i left-pad", "npm add left-pad", "npm run-script test:unit", "kubectl get po -n prod"} {
		e2etest.WantText(t, guardLine(r, line).Stdout, `"deny"`, "rule")
	}
	wantSilence(t, guardLine(r, "npm run test"))

	r.Check(os.MkdirAll(filepath.Join(r.Home, "private", "etc"), 0o700))
	symlinktest.Make(t, filepath.Join(r.Home, "private", "etc"), filepath.Join(r.Home, "etc"))
	e2etest.WantText(t, guardLine(r, "echo x > ~/private/etc/hosts").Stdout, `"deny"`, "~/etc/**")
}

func TestAGrantForReadingPrintsNoSecret(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	r.Serve()
	r.Pair()
	shop := shopRepository(t, r, ".env", "API_TOKEN=made-up\n")
	shop.Write(".env", "API_TOKEN=changed\n", "long/.env", strings.Repeat("# filler\n", 10_000)+"LATE=1\n")
	shop.Git("remote", "add", "origin", "https://ana:made-up@example.com/shop")
	for i := range 2100 {
		r.Check(os.MkdirAll(shop.Path(fmt.Sprintf("wide/%d", i)), 0o700))
	}
	shop.Write("wide/999/deep/tls.key", "DEEP\n")
	allow := e2etest.HookPoints()["claude request"].Allow

	hook := promptLine(r, "git status")
	r.Tap(r.Card("git status"), "Always allow")
	e2etest.WantVerdict(t, r.Wait(hook), allow)
	e2etest.WantVerdict(t, r.Wait(promptLine(r, "git grep TODO; git diff --stat; grep -r TODO wide")), allow)
	for _, line := range []string{"git grep TOKEN", "git show", "git diff", "git remote -v", "grep -r DEEP wide", "grep -r LATE long"} {
		hook = promptLine(r, line)
		r.Tap(r.Card("Run: "+line), "Reject")
		e2etest.WantText(t, r.Wait(hook).Stdout, `"deny"`)
	}
}

func TestGrantsCoverALineOfManyCommands(t *testing.T) {
	t.Parallel()
	r := rigtest.New(t)
	r.Init()
	r.Serve()
	r.Pair()
	allow := e2etest.HookPoints()["claude request"].Allow
	halves := []string{"go vet && go test && go build && go fmt", "cargo check && cargo test && cargo build && cargo fmt"}
	for _, line := range halves {
		hook := promptLine(r, line)
		r.Tap(r.Card(line), "Always allow")
		e2etest.WantVerdict(t, r.Wait(hook), allow)
	}
	line := strings.Join(halves, " && ")
	e2etest.WantVerdict(t, r.Wait(promptLine(r, line)), allow)

	hook := promptLine(r, line+" && make all")
	r.Tap(r.Card("make all"), "Reject")
	e2etest.WantText(t, r.Wait(hook).Stdout, `"deny"`)
}
