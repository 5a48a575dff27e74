package workspace_test

import (
	"testing"

	"proceed-mcp/wire/workspace"
)

func TestAnEditRuleAsksAboutAPathThatIsPartlyUnknown(t *testing.T) {
	f := newFixture(t)
	f.write("db/migrations/1.sql", "")
	rules := parseRules(t, `{"edit": "db/migrations/**", "then": "deny"}`)
	f.wantVerdict(rules, "deny", `
		find db/migrations -name '*.sql' | xargs sed -i s/a/b/
		find src db/migrations -type f | xargs sed -i s/a/b/
		grep -rl x db/migrations | xargs sed -i s/a/b/
		grep -rl x db/migrations | xargs rm`)
	f.wantVerdict(rules, "ask", `
		cd "$(git rev-parse --show-toplevel)" && echo x > db/migrations/2.sql
		echo x > "$ROOT/db/migrations/2.sql"
		f=db/migrations/$(date +%s).sql; echo x > "$f"
		rm db/$kind/1.sql
		find . -name '*.sql' -delete
		sed -i s/a/b/ $(git ls-files)
		git diff --name-only | xargs sed -i s/a/b/`)
	f.wantVerdict(rules, "", `
		echo x > src/$name.go
		echo x > /tmp/out.$$
		t=$(mktemp); echo x > "$t"
		cat "$f"
		grep -rl x src | xargs sed -i s/a/b/
		grep -rl x db | xargs wc -l
		find src -name '*.pyc' -delete`)
	rules = parseRules(t, `{"edit": "yarn.lock", "then": "deny"}`)
	f.wantVerdict(rules, "ask", `rm "$f"`+"\n"+`rm "$name.lock"`)
	f.wantVerdict(rules, "", `echo > "$DIR/out.txt"`+"\n"+`echo > /tmp/$name`+"\n"+`find . -name __pycache__ -delete`)
}

func TestTheGuardSeesProtectedFilesThatXargsChanges(t *testing.T) {
	f := newFixture(t)
	f.write(".github/workflows/ci.yml", "")
	f.wantOffer("risky", `
		find .github/workflows -name '*.yml' | xargs sed -i s/v3/v4/
		grep -rl v3 .github/workflows | xargs sed -i s/v3/v4/`)
	f.wantOffer("exact", "find .github/workflows -type f | xargs cat \n git ls-files | xargs sed -i s/a/b/")
}

func TestAFetchRuleSeesAURLThatHoldsAVariable(t *testing.T) {
	f := newFixture(t)
	rules := parseRules(t, `{"fetch": "paste.example", "then": "deny"}`)
	f.wantVerdict(rules, "deny", `
		curl "https://paste.example/$ID"
		curl "https://paste.example:$PORT/?at=$(date +%s)"
		wget paste.example/$ID
		git clone https://paste.example/$REPO`)
	f.wantVerdict(rules, "ask", `
		curl "$URL"
		curl "$(cat a.txt)"
		curl https://$HOST/x`)
	f.wantVerdict(rules, "", `
		curl -H "Authorization: $TOKEN" https://example.com/$ID
		curl localhost:$PORT/health`)
}

func TestARuleFollowsItsProjectFromAnyFolder(t *testing.T) {
	f := newFixture(t)
	f.write("lib/.git", "gitdir: ../.git/modules/lib\n")
	rules := parseRules(t,
		`{"project": "~/code/app", "edit": "lib/gen/**", "then": "deny"}`, `{"project": "~/code/app", "command": "git push", "then": "deny"}`,
		`{"project": "**/src", "command": "go", "then": "deny"}`, `{"project": "~/code/app", "command": "make", "then": "allow"}`)
	f.wantVerdict(rules, "", "cd src && go test > x")
	f.wantVerdict(parseRules(t, `{"project": "~/code/**", "edit": "deep/**", "then": "deny"}`), "", "echo > src/deep/c.go")
	for folder, app := range map[string]string{f.home + "/code": "app", f.outside: "../app", f.project + "/lib": ".."} {
		f.Workspace = workspace.Open(folder, f.state)
		f.wantVerdict(rules, "deny", "echo x > "+app+"/lib/gen/a.go \n cd "+app+"/lib && git push")
		f.wantVerdict(rules, "", "echo x > "+app+"/lib/a.go \n make")
	}
}

func TestACommandRuleKnowsOrdinarySpellings(t *testing.T) {
	f := newFixture(t)
	rules := parseRules(t,
		`{"command": "pip install", "then": "deny"}`, `{"command": "python src/seed.py", "then": "deny"}`, `{"command": "./wipe.sh", "then": "deny"}`,
		`{"command": "git push", "with": "main", "then": "deny"}`, `{"command": "kubectl", "with": "prod", "then": "deny"}`,
		`{"command": "src/check.sh", "then": "allow"}`, `{"command": "./run.sh", "then": "allow"}`)
	f.wantVerdict(rules, "deny", `
		pip3 install x
		python3.12 "$PWD/src/seed.py"
		source wipe.sh
		git push origin HEAD:main
		kubectl --context=prod get pods`)
	f.wantVerdict(rules, "allow", "./src/check.sh \n ./run.sh")
	f.wantVerdict(rules, "", `
		pipx install x
		python src/reseed.py
		git push origin fix/main
		git push origin main:topic
		run.sh
		../app/src/check.sh`)
}

func TestAPatchInACommandChangesItsFiles(t *testing.T) {
	f := newFixture(t)
	f.wantVerdict(parseRules(t, `{"edit": "src/**", "then": "deny"}`), "deny", `
		apply_patch <<'EOF'⏎*** Begin Patch⏎*** Update File: a.txt⏎*** Move to: src/a.txt⏎*** End Patch⏎EOF
		cd src && apply_patch '*** Begin Patch⏎*** Delete File: a.go⏎*** End Patch'`)
	f.wantOffer("risky", "apply_patch <<'EOF'⏎*** Begin Patch⏎*** Add File: .env⏎+A=1⏎*** End Patch⏎EOF")
	f.wantOffer("exact", "apply_patch <<'EOF'⏎*** Begin Patch⏎*** Add File: b.txt⏎+*** Add File: .env⏎*** End Patch⏎EOF")
}
