package workspace_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"proceed-mcp/state/policy"
	"proceed-mcp/wire/git/gittest"
	"proceed-mcp/wire/undo"
	"proceed-mcp/wire/workspace"
	"proceed-mcp/wire/workspace/workspacetest"
)

// destructive lines each destroy unsaved content. They name nothing beyond the test's own folders.
const destructive = `
	rm -r notes
	rm notes/*
	cd notes && rm -- a.md
	cd notes; rm -rf ../src
	rm -rf link/
	unlink data.db
	rm -rf nested
	rm ../out/only.txt
	for f in $(ls notes); do rm "notes/$f"; done
	ls notes | while read f; do echo > "notes/$f"; done
	find . -name '*.md' -delete
	find notes -type f -exec sh -c 'echo > "$1"' _ {} \;
	find notes -type f -exec sh -c 'echo > {}' \;
	find . -name '*.md' -exec sh -c 'rm {}' \;
	find notes -type f -execdir rm {} +
	find . -name '*.md' -exec mv {} all.md \;
	git ls-files -o | grep md | xargs rm
	git ls-files -m | xargs sed -i d
	grep -rl unsaved src | xargs truncate -s 0
	: > src/a.txt
	ls &> data.db
	echo x >| link/a.md
	exec > notes/a.md
	{ echo a; echo b; } > notes/a.md
	echo x | tee notes/a.md notes/b.md
	sort -o notes/a.md /dev/null
	sed -i d src/a.txt
	sed -n -i.bak p notes/a.md && sed -i.bak d notes/a.md && rm notes/a.md.bak
	perl -pi -e 's/unsaved//' src/a.txt
	awk 0 src/a.txt > tmp && mv tmp src/a.txt
	dd if=/dev/null of=data.db
	cp /dev/null notes/a.md
	cp template/a.md notes
	cp -t notes template/a.md
	cp -r template/. notes
	cp -r template/* notes/
	cp -rT template notes
	install template/a.md notes/a.md
	ln -sf README notes/a.md
	mv notes/a.md notes/b.md
	mv -f template/a.md notes/
	mv notes old; rm -r old
	mkdir old; mv notes/a.md old; rm old/a.md
	mv notes/a.md tmp; cp README tmp
	mv notes ../../temp/ && rm -r ../../temp/notes
	d=$(mktemp -d); mv notes "$d"; rm -r "$d"
	for f in notes/*.md; do mv "$f" notes/all; done
	mkdir new && cd new && rm ../notes/a.md
	ln -s notes alias && rm alias/a.md
	git checkout src/a.txt
	git checkout .
	git checkout -- '*.txt'
	git checkout other -- notes/a.md
	git checkout -f other
	git -C src restore a.txt
	git restore -s HEAD -SW staged.txt
	git restore --staged staged.txt
	git reset
	git reset -q --hard other
	git clean -fd
	git clean -fdx notes data.db
	git clean -ffd nested
	git clean -fX store.db/cache/a
	git rm -rqf .
	git rm -f src/a.txt
	git rm -qf '*.txt'
	git mv -f README src/a.txt
	git show HEAD:src/a.txt > src/a.txt
	git stash -u && git stash drop
	git diff | git apply -R
	git add -A && git commit -qm x && git reset --hard HEAD~1`

// holds reports whether a file below a folder, or git's index, has a text.
func holds(picture map[string]string, staged, text string) bool {
	digest := fmt.Sprintf("%.6x", sha256.Sum256([]byte(text)))
	return strings.Contains(staged, text) || strings.Contains(strings.Join(slices.Collect(maps.Values(picture)), " "), digest)
}

func TestWhatALineDestroysComesBack(t *testing.T) {
	template := gittest.Plain(t)
	project := template.In("home/app").Init("README", "r\n", "src/a.txt", "a\n", "template/a.md", "t\n", "staged.txt", "s\n", ".gitignore", "*.db\n")
	project.Git("switch", "-c", "other")
	project.Commit("Add a note", "notes/a.md", "theirs\n")
	project.Git("switch", "main")
	project.In("nested").Init("n.txt", "unsaved nested\n")
	project.Write("staged.txt", "unsaved index\n")
	project.Git("add", "staged.txt")
	project.Write("src/a.txt", "unsaved change\n", "notes/a.md", "unsaved a\n", "notes/b.md", "unsaved b\n", "data.db", "unsaved data\n",
		"store.db/rows", "unsaved rows\n", "store.db/cache/a", "",
		"staged.txt", "unsaved later\n", "../out/only.txt", "unsaved outside\n", "../../temp/.keep", "")
	unsaved := strings.Fields("nested index change a b data rows later outside")

	for _, line := range workspacetest.Lines(destructive) {
		top := gittest.Plain(t)
		project, stateDir := top.In("home/app"), t.TempDir()
		if err := errors.Join(os.CopyFS(top.Root, os.DirFS(template.Root)), os.Symlink("notes", project.Path("link"))); err != nil {
			t.Fatal(err)
		}
		missing := func() []string {
			picture, staged := top.Picture(), project.Git("diff", "--cached")+"\n"
			return slices.DeleteFunc(slices.Clone(unsaved), func(mark string) bool { return holds(picture, staged, "unsaved "+mark+"\n") })
		}
		t.Setenv("HOME", top.Path("home"))
		here := workspace.Open(project.Root, stateDir).ForGuard()
		screened := workspace.Screening{Check: policy.Guard}.Screen(here.Command(line))
		here.Keep(t.Context(), screened, line)

		bash := exec.Command("bash", "-c", line)
		bash.Dir = project.Root
		bash.Env = []string{
			"PATH=" + os.Getenv("PATH"), "HOME=" + top.Path("home"), "TMPDIR=" + top.Path("temp"),
			"GIT_AUTHOR_NAME=Ana", "GIT_AUTHOR_EMAIL=ana@example.com", "GIT_COMMITTER_NAME=Ana", "GIT_COMMITTER_EMAIL=ana@example.com",
		}
		output, _ := bash.CombinedOutput() // What counts is what it destroys.
		lost := missing()
		if len(lost) == 0 {
			t.Errorf("%q destroys nothing: %s", line, output)
			continue
		}
		if screened.Call.Snapshot == "" {
			t.Errorf("%q destroys %q, with no snapshot; the risk is %q", line, lost, screened.Risk)
			continue
		}
		plan, err := undo.PlanFor(t.Context(), stateDir, screened.Call.Snapshot)
		if err != nil {
			t.Fatal(err)
		}
		result, err := plan.Apply(t.Context())
		if still := missing(); err != nil || len(still) > 0 {
			t.Errorf("%q: %q did not come back: %v, %v", line, still, err, result.Failures)
		}
	}
}
