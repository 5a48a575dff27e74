package rules_test

import (
	"testing"

	"proceed-mcp/wire/workspace"
	"proceed-mcp/wire/workspace/workspacetest"
)

func TestAnEditRuleAsksAboutAPathThatIsPartlyUnknown(t *testing.T) {
	f := workspacetest.New(t)
	f.Write("db/migrations/1.sql", "")
	rules := workspacetest.ParseRules(t, `{"edit": "db/migrations/**", "then": "deny"}`)
	f.WantVerdict(rules, "deny", `
		find db/migrations -name '*.sql' | xargs sed -i s/a/b/
		find src db/migrations -type f | xargs sed -i s/a/b/
		grep -rl x db/migrations | xargs sed -i s/a/b/
		grep -rl x db/migrations | xargs rm`)
	f.WantVerdict(rules, "ask", `
		cd "$(git rev-parse --show-toplevel)" && echo x > db/migrations/2.sql
		echo x > "$ROOT/db/migrations/2.sql"
		f=db/migrations/$(date +%s).sql; echo x > "$f"
		rm db/$kind/1.sql
		find . -name '*.sql' -delete
		sed -i s/a/b/ $(git ls-files)
		git diff --name-only | xargs sed -i s/a/b/`)
	f.WantVerdict(rules, "", `
		echo x > src/$name.go
		echo x > /tmp/out.$$
		t=$(mktemp); echo x > "$t"
		cat "$f"
		grep -rl x src | xargs sed -i s/a/b/
		grep -rl x db | xargs wc -l
		find src -name '*.pyc' -delete`)
	rules = workspacetest.ParseRules(t, `{"edit": "yarn.lock", "then": "deny"}`)
	f.WantVerdict(rules, "ask", `rm "$f"`+"\n"+`rm "$name.lock"`)
	f.WantVerdict(rules, "", `echo > "$DIR/out.txt"`+"\n"+`echo > /tmp/$name`+"\n"+`find . -name __pycache__ -delete`)
}

func TestTheGuardSeesProtectedFilesThatXargsChanges(t *testing.T) {
	f := workspacetest.New(t)
	f.Write(".github/workflows/ci.yml", "")
	f.WantOffer("risky", `
		find .github/workflows -name '*.yml' | xargs sed -i s/v3/v4/
		grep -rl v3 .github/workflows | xargs sed -i s/v3/v4/`)
	f.WantOffer("exact", "find .github/workflows -type f | xargs cat \n git ls-files | xargs sed -i s/a/b/")
}

func TestAFetchRuleSeesAURLThatHoldsAVariable(t *testing.T) {
	f := workspacetest.New(t)
	rules := workspacetest.ParseRules(t, `{"fetch": "paste.example", "then": "deny"}`)
	f.WantVerdict(rules, "deny", `
		curl "https://paste.example/$ID"
		curl "https://paste.example:$PORT/?at=$(date +%s)"
		wget paste.example/$ID
		git clone https://paste.example/$REPO`)
	f.WantVerdict(rules, "ask", `
		curl "$URL"
		curl "$(cat a.txt)"
		curl https://$HOST/x`)
	f.WantVerdict(rules, "", `
		curl -H "Authorization: $TOKEN" https://example.com/$ID
		curl localhost:$PORT/health`)
}

func TestARuleFollowsItsProjectFromAnyFolder(t *testing.T) {
	f := workspacetest.New(t)
	f.Write("lib/.git", "gitdir: ../.git/modules/lib\n")
	rules := workspacetest.ParseRules(t,
		`{"project": "~/code/app", "edit": "lib/gen/**", "then": "deny"}`, `{"project": "~/code/app", "command": "git push", "then": "deny"}`,
		`{"project": "**/src", "command": "go", "then": "deny"}`, `{"project": "~/code/app", "command": "make", "then": "allow"}`)
	f.WantVerdict(rules, "", "cd src && go test > x")
	f.WantVerdict(workspacetest.ParseRules(t, `{"project": "~/code/**", "edit": "deep/**", "then": "deny"}`), "", "echo > src/deep/c.go")
	for folder, app := range map[string]string{f.Home + "/code": "app", f.Outside: "../app", f.Root + "/lib": ".."} {
		f.Workspace = workspace.Open(folder, f.State)
		f.WantVerdict(rules, "deny", "echo x > "+app+"/lib/gen/a.go \n cd "+app+"/lib && git push")
		f.WantVerdict(rules, "", "echo x > "+app+"/lib/a.go \n make")
	}
}

func TestACommandRuleKnowsOrdinarySpellings(t *testing.T) {
	f := workspacetest.New(t)
	rules := workspacetest.ParseRules(t,
		`{"command": "pip install", "then": "deny"}`, `{"command": "python src/seed.py", "then": "deny"}`, `{"command": "./wipe.sh", "then": "deny"}`,
		`{"command": "git push", "with": "main", "then": "deny"}`, `{"command": "kubectl", "with": "prod", "then": "deny"}`,
		`{"command": "src/check.sh", "then": "allow"}`, `{"command": "./run.sh", "then": "allow"}`)
	f.WantVerdict(rules, "deny", `
		pip3 install x
		python3.12 "$PWD/src/seed.py"
		source wipe.sh
		git push origin HEAD:main
		kubectl --context=prod get pods`)
	f.WantVerdict(rules, "allow", "./src/check.sh \n ./run.sh")
	f.WantVerdict(rules, "", `
		pipx install x
		python src/reseed.py
		git push origin fix/main
		git push origin main:topic
		run.sh
		../app/src/check.sh`)
}

func TestAPatchInACommandChangesItsFiles(t *testing.T) {
	f := workspacetest.New(t)
	f.WantVerdict(workspacetest.ParseRules(t, `{"edit": "src/**", "then": "deny"}`), "deny", `
		apply_patch <<'EOF'⏎*** Begin Patch⏎*** Update File: a.txt⏎*** Move to: src/a.txt⏎*** End Patch⏎EOF
		cd src && apply_patch '*** Begin Patch⏎*** Delete File: a.go⏎*** End Patch'`)
	f.WantOffer("risky", "apply_patch <<'EOF'⏎*** Begin Patch⏎*** Add File: .npmrc⏎+A=1⏎*** End Patch⏎EOF")
	f.WantOffer("exact", "apply_patch <<'EOF'⏎*** Begin Patch⏎*** Add File: b.txt⏎+*** Add File: .env⏎*** End Patch⏎EOF")
}
