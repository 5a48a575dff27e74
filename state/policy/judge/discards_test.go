package judge_test

import (
	"testing"

	"proceed-mcp/wire/workspace/workspacetest"
)

func TestDiscardingAFoldersChangesOrAStashIsRisky(t *testing.T) {
	f := workspacetest.New(t)
	f.WantRisk("discards work", `
		git restore src/
		git restore a.txt src/deep
		git restore --staged --worktree src
		git restore --source HEAD~1 -- src
		git restore 'src/*'
		git restore src/deep/*
		git -C src restore deep
		git checkout -- src/
		git checkout src
		git checkout main src
		git checkout main -- src
		git checkout :/
		git stash drop
		git stash drop -q stash@{1}`)
	f.WantOffer("exact", `
		git restore a.txt src/a.go
		git restore deleted-folder/
		git checkout -- a.txt
		git checkout src -- a.txt`)
	f.WantOffer("git checkout", `
		git checkout main
		git checkout src --
		git checkout -b src
		git checkout -b topic src`)
	f.WantOffer("git switch", `git switch src`)
	f.WantOffer("git restore --staged", `git restore --staged src/`)
	f.WantOffer("git stash pop", `git stash pop`)
}

func TestABranchWinsOverAFolderOfItsName(t *testing.T) {
	f := workspacetest.New(t)
	for _, name := range []string{"docs/a.md", "release/a.md", "test/a.go", "lib/a.go", ".git/refs/heads/docs", ".git/refs/heads/src/deep", "nested/docs/a.md", "nested/.git/config"} {
		f.Write(name, "text\n")
	}
	f.Write(".git/packed-refs", "1a refs/heads/release\n2b refs/heads/testing\n3c refs/remotes/origin/lib\n")
	f.WantOffer("git checkout", `
		git checkout docs
		git checkout -q release
		git checkout src/deep`)
	f.WantOffer("git branch, exact", `git branch -d docs && git checkout docs`)
	f.WantOffer("exact", `git checkout docs a.txt`)
	f.WantRisk("discards work", `
		git checkout docs/
		git checkout ./docs
		git checkout -- docs
		git checkout main docs
		git checkout -f docs
		git restore docs
		git checkout src
		git checkout test
		git checkout lib
		git -C nested checkout docs`)
}

func TestAnUpdateOfEveryRowIsRisky(t *testing.T) {
	f := workspacetest.New(t)
	f.WantRisk("every row", `
		psql -c 'UPDATE users SET admin = true'
		psql --command='update public.users u set admin=true where 1=1'
		mysql -e"update users set note = 'where it is'"
		psql -c 'UPDATE users SET plan = (SELECT id FROM plans WHERE free)'
		psql -c 'WITH p AS (SELECT 1 WHERE x) UPDATE users SET plan = 1'
		sqlite3 x.db <<EOF⏎BEGIN;⏎-- everybody's⏎UPDATE users⏎SET a = 1;⏎SELECT 1 WHERE x;⏎EOF
		psql -c "/* all; it's fine */ UPDATE users SET a = 1 -- where id = 1"
		mongosh --eval 'db.users.updateMany({}, {$set: {a: 1}})'`)
	f.WantRisk("empties", `psql --command='TRUNCATE users'`)
	f.WantOffer("exact", `
		psql -c 'UPDATE users SET admin = true WHERE id = 1'
		psql -c "UPDATE users SET note = 'a; b (c' WHERE id IN (1, 2)"
		psql -c "UPDATE users SET note = 'x' WHERE name = 'ana'"
		mysql -e "UPDATE users SET note = 'it\'s' WHERE id = 1"
		mysql -e 'UPDATE users u JOIN bans b ON b.id = u.id SET u.active = 0'
		mysql -e 'UPDATE jobs SET taken = 1 LIMIT 1'
		psql -c 'INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET a = 1'
		psql -c 'WITH n AS (SELECT 1) INSERT INTO t SELECT * FROM n ON CONFLICT (id) DO UPDATE SET a = 1'
		psql -c 'ALTER TABLE t ADD FOREIGN KEY (a) REFERENCES u ON UPDATE SET NULL'
		psql -c "INSERT INTO log VALUES ('x; update t set a = 1')"`)
	for query, want := range map[string]string{
		"UPDATE users SET a = 1":                "risky",
		"UPDATE users SET a = 1 WHERE id = 2":   "tool",
		"update a data set in pandas":           "tool",
		`\n  -- tidy\nDELETE FROM users`:        "risky",
		"PRAGMA foreign_keys=off; DROP TABLE a": "risky",
		"START TRANSACTION; DELETE FROM a":      "risky",
	} {
		if got := f.Offer(f.Tool("db", "query", []byte(`{"query":"`+query+`"}`), "")); got != want {
			t.Errorf("%q: offered %q, want %q", query, got, want)
		}
	}
}

func TestSQLIsReadAsItIsReallyTyped(t *testing.T) {
	f := workspacetest.New(t)
	f.WantRisk("empties", `
		psql -c 'DELETE FROM users -- where id = 1'
		psql -c 'WITH old AS (SELECT 1 WHERE a) DELETE FROM users'
		psql <<'EOF'⏎\c app⏎TRUNCATE users;⏎EOF
		psql -c 'ALTER TABLE users DROP email'
		mongosh --eval 'db.users.deleteMany({ })'
		mongosh --eval 'db.a.remove({x: 1}); db.b.remove({})'
		mongosh --eval 'db.users.drop()'`)
	f.WantRisk("every row", `
		psql <<'EOF'⏎\set ON_ERROR_STOP on⏎UPDATE users SET a = 1;⏎EOF
		sqlite3 x.db <<'EOF'⏎.headers on⏎UPDATE users SET a = 1;⏎EOF
		psql -c 'UPDATE "User" SET "limit" = 1'
		mysql -e 'UPDATE ´users´ SET note = "where"'
		mongosh --eval 'db.users.updateMany( {}, {$set: {a: 1}})'`)
	f.WantOffer("exact", `
		mysql -e 'UPDATE users SET note = "a; b" WHERE id = 1'
		sqlite3 x.db "UPDATE users SET note = \"it's\" WHERE id = 1"
		psql -c 'DELETE FROM "User" WHERE "id" = 1 -- a duplicate'
		psql -c 'DELETE FROM users WHERE (id = 1)'
		psql -c 'ALTER TABLE users ALTER a DROP NOT NULL, DROP CONSTRAINT b'
		mongosh --eval 'db.users.deleteMany({ id: 1 })'`)
}

func TestSubagentsCommandsAndSkillsAreProtected(t *testing.T) {
	f := workspacetest.New(t)
	for name, want := range map[string]string{
		".claude/agents/review.md":          "risky",
		".claude/commands/ship.md":          "risky",
		"~/.claude/skills/ship/SKILL.md":    "risky",
		".agents/skills/ship/SKILL.md":      "risky",
		".opencode/agent/build.md":          "risky",
		".gemini/commands/ship.toml":        "risky",
		".github/agents/review.agent.md":    "risky",
		".claude/worktrees/a/agents/run.go": "edit",
		"src/commands/ship.go":              "edit",
	} {
		if got := f.Offer(f.Edit(name)); got != want {
			t.Errorf("%q: offered %q, want %q", name, got, want)
		}
	}
	f.WantRisk("changes a protected file", `
		echo x > .claude/skills/a/SKILL.md
		rm -rf .claude/commands
		rm -rf .agents`)
}

func TestReadingOrRunningASkillIsOrdinary(t *testing.T) {
	f := workspacetest.New(t)
	for _, name := range []string{"SKILL.md", "fill.py", ".env"} {
		f.Write(".claude/skills/a/"+name, "key\n")
	}
	f.WantOffer("read", `
		cat .claude/skills/a/SKILL.md
		head -5 .claude/skills/*/*.md
		wc -l < .claude/skills/a/SKILL.md
		ls .claude/commands .agents/skills
		find .claude/skills -name '*.md'
		grep -rn usage .claude/skills
		git diff -- .claude/agents
		cd .claude/skills/a && ls`)
	if got := f.Offer(f.Read(".claude/skills/a/SKILL.md")); got != "read" {
		t.Errorf("a tool that reads a skill is offered %q", got)
	}
	f.WantOffer("python .claude/skills/a/fill.py", `python .claude/skills/a/fill.py a.txt`)
	f.WantOffer("exact", `
		cat .claude/skills/a/.env
		grep -r key .claude/skills
		cat ../out/.claude/skills/a/SKILL.md
		cd ~; cat .claude/skills/a/SKILL.md
		generate --into .claude/skills/b`)
	f.WantOffer("read, exact, exact", `test -f x && cd ~; cat .claude/skills/a/SKILL.md`)
	f.WantOffer("read, exact", `ls && cd .claude/skills/a && generate`)
	f.WantRisk("changes a protected file", `
		sed -i s/a/b/ .claude/skills/a/SKILL.md
		sort -o .claude/skills/a/SKILL.md a.txt
		git diff --output=.claude/commands/a.md
		find .claude/skills -name '*.md' -delete
		cd .claude/skills/a && echo x > SKILL.md`)
}

func TestADryRunOfPruningDiscardsNothing(t *testing.T) {
	f := workspacetest.New(t)
	f.WantRisk("discards", `
		git reflog expire --expire=now --all
		git reflog expire --dry-run --no-dry-run --all
		git prune`)
	f.WantOffer("exact", `
		git reflog expire --dry-run --all
		git prune -n`)
}
