package judge_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"proceed-mcp/wire/git/gittest"
	"proceed-mcp/wire/workspace"
	"proceed-mcp/wire/workspace/workspacetest"
)

func withFiles(t *testing.T, files ...string) *workspacetest.Fixture {
	t.Helper()
	f := workspacetest.New(t)
	for i := 0; i < len(files); i += 2 {
		f.Write(files[i], files[i+1])
	}
	return f
}

func TestWhatACommandRunsCountsAsTyped(t *testing.T) {
	f := withFiles(t,
		"package.json", "{\"scripts\": {\n\"fresh\": \"prisma migrate reset\",\n\"a\": \"make b\"}}",
		"Makefile", "TF = terraform\nb:\n\t./tools/c\nnuke:\n\t@cd src && $(TF) destroy\n",
		"justfile", "tidy:\n  rm -rf ~/notes\n",
		"tools/c", "#!/bin/sh\n\ngit push --force\n",
		"tidy.py", "import shutil\n# rmtree('/')\nshutil.rmtree('../out')\n",
		"tidy.ps1", "$x = \"$HOME\\notes\"\nRemove-Item $x -Recurse\n",
		"tidy.bat", "@echo off\nrd /s /q ..\\out\n",
		"old.sql", "-- start again\nSELECT 1;\n\nDROP TABLE users;\n")
	const sql, python = "old.sql:4 DROP TABLE users;", "tidy.py:3 rm -rf -- ../out"
	for line, want := range map[string]string{
		"npm run fresh":              "package.json:2 prisma migrate reset",
		"cd src && pnpm fresh":       "package.json:2 prisma migrate reset",
		"make nuke":                  "Makefile:5 terraform destroy",
		"just tidy":                  "justfile:2 rm -rf ~/notes",
		"yarn a":                     "tools/c:3 git push --force",
		"bash tools/c":               "tools/c:3 git push --force",
		"source tools/c":             "tools/c:3 git push --force",
		"cat tools/c | sh":           "tools/c:3 git push --force",
		"cp tools/c d && ./d":        "d:3 git push --force",
		"pwsh -File tidy.ps1":        "tidy.ps1:2 Remove-Item $x -Recurse",
		"cmd /c tidy.bat":            `tidy.bat:2 rd /s /q ..\out`,
		"python3 tidy.py":            python,
		"uv run tidy.py":             python,
		"python - < tidy.py":         python,
		"psql -f old.sql":            sql,
		"mysql shop < old.sql":       sql,
		"cat old.sql | sqlite3":      sql,
		"sqlite3 db '.read old.sql'": sql,
		"npx wrangler d1 execute db --file=old.sql":            sql,
		"cat > n.sh <<'E'\nls\nrm -rf ~\nE\nsh n.sh":           "n.sh:2 rm -rf ~",
		"echo ls > n.sh; echo 'rm -rf ~' >> n.sh; ./n.sh":      "n.sh:2 rm -rf ~",
		"echo 'DROP TABLE a' | tee n.sql && psql -f n.sql":     "n.sql:1 DROP TABLE a",
		`node -e "fs.rmSync('../out', {recursive: true})"`:     ":1 rm -rf -- ../out",
		"python3 <<'E'\nimport os\nos.system('dropdb a')\nE":   ":2 dropdb a",
		`perl -e 'system("git", "push", "-f")'`:                ":1 git push -f",
		`bun -e "execSync('git push -f')"`:                     ":1 git push -f",
		"ls | xargs -I{} python3 -c 'shutil.rmtree(\"/srv\")'": ":1 rm -rf -- /srv",
	} {
		call := f.Command(line)
		got := fmt.Sprintf("%s:%d %s", call.Facts.Script, call.Facts.ScriptLine, call.Facts.ScriptRuns)
		if offer := f.Offer(call); offer != "risky" || got != want {
			t.Errorf("%q is %s by %q, want risky by %q", line, offer, got, want)
		}
	}
	f.WantOffer("make nuke", "make -n nuke")
	f.WantOffer("risky", "make deploy \n ./missing/deploy.sh \n ls -d ~/*/ | parallel rm -rf")
	f.WantVerdict(workspacetest.ParseRules(t, `{"command": "terraform destroy", "then": "deny"}`), "deny", "make nuke")
	f.WantVerdict(workspacetest.ParseRules(t, `{"command": "make", "then": "allow"}`), "", "make nuke")
	f.WantVerdict(workspacetest.ParseRules(t, `{"command": "make", "then": "allow", "risky": true}`), "allow", "make nuke")
}

func TestAGrantForATaskCoversAnyHarmlessScript(t *testing.T) {
	f := workspacetest.New(t)
	granted := f.Grant(f.Command("npm test"))
	rules := workspacetest.ParseRules(t, `{"command": "git push", "then": "deny"}`, `{"edit": "src/**", "then": "ask"}`)
	for _, script := range []string{
		"jest", "PATH=bin:$PATH node -e 'x()' $FLAGS", "rm -rf coverage; cat ~/.npmrc > $LOG", "eval $(env) && git $VERB", "if ( broken",
		"curl -d x https://example.com", strings.Repeat("touch a; ", 3000),
	} {
		f.Write("package.json", fmt.Sprintf(`{"scripts": {"test": %q}}`, script))
		if call := f.Command("npm test"); !granted.Pass(call) || f.Verdict(call, rules) != "" {
			t.Errorf("%.60q: offered %q, and the rules say %q", script, f.Offer(call), f.Verdict(call, rules))
		}
		if granted.Pass(f.Command("npm test && make")) {
			t.Errorf("%.60q hides the rest of the line", script)
		}
	}
	f.Write("package.json", `{"scripts": {"pretest": "pkill node", "test": "rm a.txt"}}`)
	if call := f.Command("npm test"); granted.Pass(call) || len(call.Losses) != 1 {
		t.Errorf("offered %q, with the losses %v", f.Offer(call), call.Losses)
	}
}

func TestAScriptPastALimitIsGrantedOnlyExactly(t *testing.T) {
	f := withFiles(t, "1.sh", "./2.sh", "2.sh", "./3.sh", "3.sh", "./4.sh", "4.sh", "ls", "loop.sh", "./loop.sh",
		"large.sh", strings.Repeat("# a comment\n", 30_000), "compiled", "\x7fELF\x00"+strings.Repeat("x", 300_000))
	f.WantOffer("exact", "./1.sh \n ./loop.sh \n ./large.sh")
	f.WantOffer("./2.sh", "./2.sh")
	f.WantOffer("./compiled", "./compiled")
}

func TestOnlyWhatAScriptWouldRunCounts(t *testing.T) {
	f := withFiles(t, "tools/dev.sh", `#!/usr/bin/env bash
set -euo pipefail
ROOT="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
OUT="${OUT:-$ROOT/dist}"
cleanup() { rm -rf "$work"; }
trap cleanup EXIT
work=$(mktemp -d)
check() { if ls; then return; fi; exit 1; }
nuke() { check; terraform destroy; }
cmd_old() { nuke; }
if [ "${2:-}" = --dry-run ]; then exit; fi
[[ $# -gt 0 ]] || exit 2
case "$1" in
  build) rm -rf "$OUT"; cd "$work"; rm -rf ./* ;;
  wipe|down) nuke ;;
  remove) shift; for folder in "$@"; do rm -rf "$folder"; done ;;
  flags) all=0; while [ $# -gt 0 ]; do case $1 in --all) all=1;; esac; shift; done; if [ $all = 1 ]; then nuke; fi ;;
  *) "cmd_$1" ;;
esac
`)
	for arguments, risky := range map[string]bool{
		"": false, "build": false, "remove src": false, "down --dry-run": false, "other": false,
		"down": true, "remove src ~": true, "flags -v --all": true, "old": true, "$TASK": true,
	} {
		if call := f.Command("tools/dev.sh " + arguments); (f.Offer(call) == "risky") != risky {
			t.Errorf("with %q the script is %s: %+v", arguments, f.Offer(call), call.Facts)
		}
	}
	f.WantOffer("risky", "OUT=~/dist tools/dev.sh build")
}

func TestAScriptSharesItsShellWithWhatItSources(t *testing.T) {
	f := withFiles(t, "lib.sh", "OUT=(dist coverage)\nwipe() { rm -rf ~/data; }\n", "loop.sh", ". ./loop.sh; . ./loop.sh",
		"clean.sh", `. "$(dirname "$0")/lib.sh"; for d in "${OUT[@]}"; do rm -rf "$d"; done; [ -z "$1" ] || wipe`)
	f.WantOffer("./clean.sh", "./clean.sh")
	f.WantOffer("risky", "./clean.sh all")
	f.WantOffer("exact", "./loop.sh")
}

func TestAScriptIsReadAsPeopleSaveIt(t *testing.T) {
	wide := func(text string) string {
		saved := []byte{0xff, 0xfe}
		for _, unit := range utf16.Encode([]rune(text)) {
			saved = append(saved, byte(unit), byte(unit>>8))
		}
		return string(saved)
	}
	for command, file := range map[string][2]string{
		"make x":        {"Makefile", "x: \\\n y\ny:\n\tdropdb shop\n"},
		"npm start":     {"package.json", "{\"scripts\":\n{\"start\": \"dropdb shop\"}}\n"},
		"./x":           {"x", "#!/usr/bin/env python3\nos.system('dropdb shop')\n"},
		"psql -f x.sql": {"x.sql", "DROP TABLE a;\n"},
	} {
		for _, saved := range []string{"\ufeff" + file[1], strings.ReplaceAll(file[1], "\n", "\r\n"), wide(file[1]), file[1] + "# caf\xe9"} {
			withFiles(t, file[0], saved).WantRisk("database", command)
		}
	}
}

func TestCommittedCodeMayDeleteAFolderThatTheScannerCannotFollow(t *testing.T) {
	const code = "def prune(folder):\n    shutil.rmtree(folder)\n"
	f := workspacetest.New(t)
	repository := gittest.New(t, "build.py", code, "edited.py", "", "wipe.py", code+"shutil.rmtree('/srv')")
	repository.Write("edited.py", code, "new.py", code)
	f.Workspace = workspace.Open(repository.Path("."), f.State)
	if call := f.Command("python build.py dist"); f.Offer(call) == "risky" || len(call.Losses) == 0 {
		t.Errorf("offered %q, with the losses %v", f.Offer(call), call.Losses)
	}
	f.WantOffer("risky", `
		python edited.py
		python new.py
		python wipe.py
		python build.py ~/notes
		python build.py "$OUT"
		OUT=~/other python build.py`)
}
