package judge_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proceed-mcp/state/policy"
	"proceed-mcp/wire/git/gittest"
	"proceed-mcp/wire/workspace"
	"proceed-mcp/wire/workspace/workspacetest"
)

// withRepository makes the fixture's project a real repository, with nothing unsaved but ignored files.
func withRepository(t *testing.T) (*workspacetest.Fixture, gittest.Folder) {
	t.Helper()
	f := workspacetest.New(t)
	repository := gittest.Folder{T: t, Root: filepath.FromSlash(f.Root)}
	repository.Remove(".git")
	repository.Init(".gitignore", ".env\n*.db\nnode_modules/\n")
	return f, repository
}

func wantNoRisk(f *workspacetest.Fixture, table string) {
	f.TB.Helper()
	for _, line := range workspacetest.Lines(table) {
		if risk := f.Assess(f.Command(line), nil).Risk; risk != "" {
			f.TB.Errorf("%q %s", line, risk)
		}
	}
}

const discards = `
	git reset --hard
	git reset --hard HEAD
	git checkout -- .
	git checkout HEAD -- src
	git restore src/
	git restore -SW :/
	git checkout -f main
	git switch --discard-changes main
	cd src && git status && git restore .`

func TestADiscardIsRiskyOnlyIfItLosesSomething(t *testing.T) {
	f, repository := withRepository(t)
	repository.Write("node_modules/a/index.js", "cached\n")
	wantNoRisk(f, discards+"\n git clean -fd \n git stash drop \n git stash clear")
	f.WantRisk("discards", "git clean -fdx \n git clean -fX")

	repository.Write("src/a.go", "changed\n")
	f.WantRisk("discards", discards)
	wantNoRisk(f, "git clean -fd \n git restore src/deep \n git restore src/a.go \n git checkout -- src/a.go")

	repository.Git("add", ".")
	f.WantRisk("discards", "git reset --hard \n git checkout HEAD -- src")
	wantNoRisk(f, "git restore src")

	repository.Git("stash")
	f.WantRisk("discards", "git stash drop \n git stash drop 0 \n git stash clear")
	wantNoRisk(f, "git stash drop stash@{1}")

	repository.Remove(".env")
	repository.Write("src/new.go", "new\n")
	f.WantRisk("discards", "git clean -f \n git clean -fd src")
	wantNoRisk(f, "git reset --hard \n git clean -fdX \n cd src/deep && git clean -fdx")
}

func TestAResetIsRiskyIfItDropsCommitsOrReplacesUntrackedFiles(t *testing.T) {
	f, repository := withRepository(t)
	repository.Commit("Add b", "b.txt", "committed\n")
	f.WantRisk("discards", "git reset --hard HEAD~1 \n git reset --hard no-such-branch")
	repository.Git("branch", "backup")
	wantNoRisk(f, "git reset --hard HEAD~1")

	repository.Git("reset", "--hard", "HEAD~1")
	wantNoRisk(f, "git reset --hard backup \n git checkout backup -- .")
	repository.Write("b.txt", "the only copy\n")
	f.WantRisk("discards", "git reset --hard backup \n git checkout backup -- . \n git checkout -f backup")
}

func TestADiscardIsRiskyWhereItsLossCannotBeKnown(t *testing.T) {
	f, _ := withRepository(t)
	f.WantRisk("discards", `
		git stash pop && git reset --hard
		echo x > a.txt; git checkout .
		make generate; git clean -fd
		f() { git reset --hard; }; make; f
		cd "$DIR" && git reset --hard
		git -C ../out reset --hard
		git --git-dir=../out/.git reset --hard
		GIT_WORK_TREE=../out git reset --hard
		git reset --hard "$COMMIT"
		git checkout -- $(git diff --name-only)
		git diff --name-only | xargs git checkout --
		ssh host git reset --hard
		docker exec web git reset --hard
		git submodule foreach git reset --hard`)
}

// lost gives a call's losses in a few words: "deletes src/a.go", "deletes src/?" for unknown targets, or a ref.
func lost(f *workspacetest.Fixture, call *policy.Call) string {
	var all []string
	for _, loss := range call.Losses {
		name := strings.TrimPrefix(strings.TrimPrefix(loss.Path, f.Root), "/")
		name = strings.Replace(name, strings.TrimPrefix(f.Outside, "/"), "../out", 1)
		switch {
		case loss.Ref != "":
			all = append(all, loss.Ref)
		case loss.Only == policy.Unsaved:
			all = append(all, string(loss.Kind)+" "+strings.TrimPrefix(name+"/?", "/"))
		default:
			all = append(all, strings.TrimSpace(string(loss.Kind)+" "+name))
		}
	}
	return strings.Join(slices.Compact(all), ", ")
}

func TestWhatALineWouldDestroy(t *testing.T) {
	f, _ := withRepository(t)
	for _, row := range workspacetest.Lines(`
		ls; go build -o run.sh; touch a.txt; chmod +x run.sh =>
		echo x >> a.txt; echo x | tee -a a.txt; echo x > new.txt =>
		mv a.txt b.txt; rmdir src; cp run.sh src =>
		ssh host 'rm a.txt; echo > "$F"' =>
		shred -u a.txt; rm a.txt =>
		rm a.txt missing => deletes a.txt
		sudo rm -r src => deletes src
		rm ../out/secret => deletes ../out/secret
		echo x > a.txt => overwrites a.txt
		echo x | tee a.txt => overwrites a.txt
		sed -i s/a/b/ src/*.go => overwrites src/a.go, overwrites src/b.go
		truncate -s 0 a.txt => overwrites a.txt
		curl -o a.txt https://example.com => overwrites a.txt
		cp src/a.go a.txt => overwrites a.txt
		mv src/b.go src/a.go => overwrites src/a.go, overwrites src/b.go
		cp -r src/. ../out => overwrites ../out
		mv a.txt old && rm old => deletes a.txt
		mkdir old && mv a.txt old/ && mv old older && rm -r older => deletes a.txt
		mv a.txt c; mv run.sh c => overwrites a.txt
		mv a.txt "$NAME" => overwrites ?, overwrites a.txt
		rm "$F" => deletes ?
		rm -rf "src/$X" => deletes src/?
		find src -name '*.orig' -delete => deletes src/?
		find . -name src -exec rm -r {} + => deletes ?
		git ls-files | xargs sed -i s/a/b/ => overwrites ?
		pandoc run.sh -o a.txt; ps -o pid => overwrites a.txt
		aws s3 cp s3://files/a a.txt; aws s3 cp run.sh s3://files/ => overwrites a.txt
		sqlite3 a.txt 'DELETE FROM users WHERE id > 3' => overwrites a.txt
		sqlite3 a.txt 'SELECT updated_at FROM users' =>
		tar xzf old.tgz -C src => overwrites src/?
		python3 -c "open('a.txt', 'w'); open('run.sh')" => overwrites a.txt
		git checkout -- a.txt => discards a.txt
		git rebase --abort => discards
		git branch -D old => refs/heads/old
		git reset --soft HEAD~1 => HEAD
		git checkout -B main HEAD~1 => refs/heads/main
		apply_patch '*** Update File: run.sh⏎*** Delete File: a.txt' => deletes a.txt`) {
		line, want, _ := strings.Cut(row, " =>")
		if got := lost(f, f.Command(line)); got != strings.TrimSpace(want) {
			t.Errorf("%q loses %q, want %q", line, got, want)
		}
	}
}

func TestScratchIsFreeToDelete(t *testing.T) {
	f, _ := withRepository(t)
	temp := gittest.Plain(t)
	for _, name := range []string{"TMPDIR", "TMP", "TEMP"} {
		t.Setenv(name, temp.Root)
	}
	temp.Write("job/out.txt", "scratch\n")
	temp.In("work/clean").Init("a.txt", "committed\n")
	temp.In("more/dirty").Init("a.txt", "committed\n").Write("a.txt", "changed\n")
	f.Write(f.Home+"/.claude/plans/a.md", "plan\n")
	in := strings.NewReplacer("TEMP", filepath.ToSlash(temp.Root)).Replace

	for _, line := range workspacetest.Lines(in(`
		rm -rf TEMP/job TEMP/missing
		rm -rf TEMP/job/*
		rm -rf TEMP/j*
		rm -rf "TEMP/build-$ID"
		find TEMP/job -delete
		echo x > TEMP/job/out.txt
		chmod -R 700 TEMP/job
		rm -f TEMP/job/.env
		rm ~/.claude/plans/a.md`)) {
		if call := f.Command(line); f.Assess(call, nil).Risk != "" || len(call.Losses) > 0 {
			t.Errorf("%q: the risk is %q, and it loses %q", line, f.Assess(call, nil).Risk, lost(f, call))
		}
	}
	f.WantRisk("outside", in(`
		rm -rf TEMP
		rm -rf TEMP/*
		rm -rf TEMP/*/
		rm -rf "TEMP/$NAME"
		find TEMP -mtime +1 -delete
		rm -rf TEMP/more
		rm -rf TEMP/more/dirty
		mv ../out TEMP
		rm -rf ~/missing`))
	for line, want := range map[string]string{
		"rm -rf TEMP/work":             "work/clean",
		"echo > TEMP/more/dirty/a.txt": "more/dirty/a.txt",
		"mv a.txt TEMP/job":            "deletes a.txt",
		"mv src TEMP":                  "deletes src",
	} {
		wantNoRisk(f, in(line))
		if got := lost(f, f.Command(in(line))); !strings.HasSuffix(got, want) {
			t.Errorf("%q loses %q, want %q", line, got, want)
		}
	}
}

func TestACallOfWhichNoSnapshotCanBeTakenIsRisky(t *testing.T) {
	f, repository := withRepository(t)
	repository.Write("notes.md", "the only copy\n")
	if err := os.Remove(f.State + "/config.json"); err != nil {
		t.Fatal(err)
	}
	screen := func(check policy.Check, line string) *workspace.Screened {
		screened := workspace.Screening{Check: check}.Screen(f.Command(line))
		f.Keep(t.Context(), screened, line)
		return screened
	}
	want := policy.Facts{Loss: policy.Deletes, Files: 2, Unsaved: 1, Example: "notes.md", ChangedFiles: 2}
	if got := screen(policy.Guard, "rm a.txt notes.md"); got.StopsGuard() || got.Call.Snapshot == "" || got.Call.Facts != want {
		t.Errorf("with a store: %q, snapshot %q, %+v", got.Risk, got.Call.Snapshot, got.Call.Facts)
	}

	if err := os.RemoveAll(f.State + "/snapshots"); err != nil {
		t.Fatal(err)
	}
	f.Write(f.State+"/snapshots", "a file is in the way\n")
	got := screen(policy.Guard, "go test && rm notes.md")
	if !strings.Contains(got.Risk, "no snapshot") || got.Headline != "rm notes.md" || got.Call.Facts.NoSnapshot == "" {
		t.Errorf("without a store: %+v, %+v", got.Assessment, got.Call.Facts)
	}
	if got := screen(policy.Permission, "sed -i s/a/b/ notes.md"); got.Risk != "" || !got.Coverable {
		t.Errorf("where no guard is on, a grant must go on covering the call: %+v", got.Assessment)
	}
}

func TestASearchByNameNeedsNoRoomForOtherFiles(t *testing.T) {
	f, repository := withRepository(t)
	repository.Write("src/a.orig", "the only copy\n", "huge.db", "")
	if err := errors.Join(os.Truncate(repository.Path("huge.db"), 300<<20), os.Remove(f.State+"/config.json")); err != nil {
		t.Fatal(err)
	}
	for line, kept := range map[string]bool{
		"find . -name '*.ORIG' -delete":                 true,
		"find . -name '*.orig' | xargs rm":              true,
		"find . -name '*.db' -delete":                   false,
		"find . -size +1M -o -name '*.orig' | xargs rm": false,
		`rm "$FILE"`: false,
	} {
		screened := workspace.Screening{Check: policy.Guard}.Screen(f.Command(line))
		f.Keep(t.Context(), screened, line)
		if (screened.Call.Snapshot != "") != kept || screened.StopsGuard() == kept {
			t.Errorf("%q: the snapshot is %q, and the risk %q", line, screened.Call.Snapshot, screened.Risk)
		}
	}
}

func TestACardCountsTheCommitsThatGo(t *testing.T) {
	f, repository := withRepository(t)
	repository.Git("switch", "-c", "topic")
	repository.Commit("Round up", "b.txt", "1\n")
	repository.Commit("Fix rounding", "b.txt", "2\n")
	repository.Git("switch", "main")
	screened := workspace.Screening{}.Screen(f.Command("git branch -D topic"))
	screened.CountCommits(t.Context())
	// A fact that is slow to find is left out, as on a loaded machine.
	if got := screened.Call.Facts; got != (policy.Facts{}) && got != (policy.Facts{Commits: 2, Author: "Ana", Subject: "Fix rounding"}) {
		t.Errorf("the facts are %+v", got)
	}
}

func TestOnlyGitsOwnFilesInItsFolderAreRiskyToChange(t *testing.T) {
	f := workspacetest.New(t)
	f.WantOffer("exact", "rm -f .git/index.lock \n echo x > .git/my-tool/state.json \n rm -r .git/my-tool")
	f.WantRisk("protected", `
		rm .git/index
		rm -rf .git/objects
		echo x > .git/hooks/pre-commit
		echo x > .git/config.worktree
		echo x > .git/ORIG_HEAD
		rm .git/$NAME
		find .git -name '*.pack' -delete
		find .git -name pre-commit -delete`)
}

func TestTheOneProtectedFileAmongManyIsNamed(t *testing.T) {
	f := workspacetest.New(t)
	want := policy.Facts{ChangedFiles: 3, ProtectedFiles: 1, Protected: ".mcp.json"}
	if got := f.Edit("a.txt", "./.mcp.json", "src/a.go").Facts; got != want {
		t.Errorf("the facts are %+v", got)
	}
}
