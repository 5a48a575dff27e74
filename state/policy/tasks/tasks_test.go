package tasks_test

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"proceed-mcp/state/policy/tasks"
)

// disk holds files by their path below /p.
type disk map[string]string

func (d disk) Read(file string) (string, error) {
	text, found := d[strings.TrimPrefix(file, "/p/")]
	if !found {
		return "", fs.ErrNotExist
	}
	return text, nil
}

func (d disk) List(folder string) (names []string, ok bool) {
	for file := range d {
		if below, found := strings.CutPrefix("/p/"+file, folder+"/"); found {
			names = append(names, strings.Split(below, "/")[0])
		}
	}
	slices.Sort(names)
	return slices.Compact(names), true
}

func (d disk) lines(command string) ([]tasks.Line, error) {
	words := strings.Fields(command)
	return tasks.Lines(d, tasks.Call{Program: words[0], Arguments: words[1:], Folder: "/p"})
}

// want checks the lines of each command, spelled as "file:number code".
func (d disk) want(t *testing.T, cases map[string]string) {
	t.Helper()
	for command, want := range cases {
		lines, err := d.lines(command)
		var got []string
		for _, line := range lines {
			got = append(got, fmt.Sprintf("%s:%d %s", strings.TrimPrefix(line.File, "/p/"), line.Number, strings.TrimSpace(line.Code)))
		}
		if err != nil || strings.Join(got, " | ") != want {
			t.Errorf("%s: %v\n got %s\nwant %s", command, err, strings.Join(got, " | "), want)
		}
	}
}

func TestPackageScripts(t *testing.T) {
	const fresh = "package.json:3 stop | package.json:4 reset | package.json:5 seed"
	const web, api = "apps/web/package.json:1 wipe web", "apps/api/package.json:1 wipe api"
	disk{
		"package.json": `{"dependencies": {"test": "1"}, "workspaces": ["apps/*"],
			"scripts": { // Bun allows this.
			"prefresh": "stop",
			"fresh": "reset",
			"postfresh": "seed",
			"test": "jest", "add": "never", "postinstall": "patch", "lint:a": "a", "lint:b": "b"}}`,
		"apps/web/package.json": `{"name": "@shop/web", "scripts": {"wipe": "wipe web"}}`,
		"apps/api/package.json": `{"name": "@shop/api", "scripts": {"wipe": "wipe api"}}`,
	}.want(t, map[string]string{
		"npm run fresh": fresh, "npm --silent run-script fresh": fresh, "pnpm fresh": fresh, "yarn fresh": fresh, "bun run fresh": fresh,
		"npm --prefix src run fresh":     fresh,
		"npm run fresh --ignore-scripts": "package.json:4 reset",
		"npm t -- -u a;b":                `package.json:6 jest -u "a;b"`,
		"pnpm test --filter x":           "package.json:6 jest --filter x",
		"npm ci":                         "package.json:6 patch",
		"run-s lint:*":                   "package.json:6 a | package.json:6 b",
		"npm run wipe -w apps/web":       web, "npm -w @shop/web run wipe": web, "yarn workspace @shop/web wipe": web,
		"pnpm --filter web run wipe": web, "pnpm -F ./apps/web wipe": web, "yarn --cwd apps/web wipe": web,
		"pnpm -r wipe": api + " | " + web, "npm run wipe --workspaces": api + " | " + web,
		"yarn workspaces foreach -A run wipe": api + " | " + web, "turbo run wipe": api + " | " + web,
		"npm fresh": "", "npm run missing": "", "pnpm add x": "", "bun test": "", "npm install x": "", "npm run": "",
	})
	disk{
		"package.json": "{}", "pnpm-workspace.yaml": "packages:\n  - 'apps/**' # all\n",
		"apps/web/package.json": `{"scripts": {"wipe": "wipe web"}}`,
	}.want(t, map[string]string{"pnpm -r run wipe": web})
}

func TestMakefile(t *testing.T) {
	disk{
		"Makefile": `TF ?= terraform # a comment
STAGE := dev
OBJECTS = $(patsubst %.c,%.o,$(wildcard *.c))
all: build
-include mk/*.mk missing.mk
build: ; go build
down: build build
	@$(TF) destroy -var \
	  stage=$(STAGE)

	# nothing
	-echo $@ $$USER
clean:
	$(RM) $(OBJECTS) $(UNSET) $(OUT)/x $(shell pwd)/y
ifeq ($(STAGE),prod)
	drop prod
else ifdef STAGE
	drop $(STAGE)
else
	drop nothing
endif
deploy-%:
	ship $*
live: STAGE = live
live:
	+$(MAKE) $(call twice,$(STAGE))
define twice
$(1) $(1)
endef
`,
		"mk/db.mk":     "reset:\n\tdropdb shop\n",
		"sub/Makefile": ".ONESHELL:\nx:\n\tcd a\n\n\t@rm b\n",
	}.want(t, map[string]string{
		"make":                        "Makefile:6 go build",
		"make -j 4 down TF=tofu":      "Makefile:6 go build | Makefile:8 tofu destroy -var \\\n\t  stage=dev | Makefile:11 # nothing | Makefile:12 echo down $USER",
		"make clean":                  "Makefile:14 rm -f *.o  ${unknown}/x $(pwd)/y | Makefile:18 drop dev",
		"make clean STAGE=prod OUT=o": "Makefile:14 rm -f *.o  o/x $(pwd)/y | Makefile:16 drop prod",
		"make deploy-web reset":       "Makefile:23 ship web | mk/db.mk:2 dropdb shop",
		"make -n live":                "Makefile:26 make live live",
		"make -Csub":                  "sub/Makefile:3 cd a\n\nrm b",
		"make -f mk/db.mk":            "mk/db.mk:2 dropdb shop",
		"make -n down":                "", "make -sn down": "", "make missing": "", "make -C missing": "",
	})
}

func TestJustfile(t *testing.T) {
	disk{
		"justfile": `set shell := ["bash", "-c"]
export out := "build" / 'x' # a comment
alias d := down
import 'more.just'
mod db

first:
    @echo {{ out }} {{env("A", "b")}}

[confirm]
@down stage="dev" *flags: first (note "a" + stage) && first
    terraform destroy {{stage}} {{flags}}

note text:
    #!/usr/bin/env python3
    if True:
        print("{{text}}")
`,
		"more.just":   "[linux]\nx:\n  one\n[macos]\nx:\n  two\n",
		"db/mod.just": "drop:\n\tdropdb shop\n",
	}.want(t, map[string]string{
		"just first out=no": "justfile:8 echo build/x b",
		"just out=o first":  "justfile:8 echo o b",
		"just d prod -a -b": "justfile:8 echo build/x b | justfile:15 /usr/bin/env python3 <<'END_OF_RECIPE'\nif True:\n    print(\"aprod\")\n" +
			"END_OF_RECIPE | justfile:12 terraform destroy prod -a -b",
		"just":          "justfile:8 echo build/x b",
		"just x":        "more.just:3 one | more.just:6 two",
		"just db drop":  "db/mod.just:2 dropdb shop",
		"just db::drop": "db/mod.just:2 dropdb shop",
		"just -n down":  "", "just --list": "", "just missing": "",
	})
}

func TestTasksWithoutAnEndAreTooLarge(t *testing.T) {
	for command, d := range map[string]disk{
		"make a": {"Makefile": "X = $(X) $(X)\na:\n\t$(X)"},
		"make b": {"Makefile": "X := xx\n" + strings.Repeat("X := $(X)$(X)\n", 60)},
		"make c": {"Makefile": "include Makefile Makefile"},
		"just a": {"justfile": "x := x + x\na:\n  {{x}}"},
		"just b": {"justfile": "b x: (b x + 'y')"},
	} {
		if _, err := d.lines(command); !errors.Is(err, tasks.ErrTooLarge) {
			t.Errorf("%s: got %v", command, err)
		}
	}
}

func FuzzLines(f *testing.F) {
	f.Add("X := $(foreach a,b c,$(a:b=d))\nifeq (a,b)\nendif\na b='c': (d 'e')\n\t$(X) {{ b / f(1) }}\n")
	f.Add(`{"workspaces": {"packages": ["*"]}, "scripts": {"a": "b"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		d := disk{"Makefile": text, "justfile": text, "package.json": text}
		for _, command := range []string{"make", "just", "pnpm -r a"} {
			lines, _ := d.lines(command)
			for _, line := range lines {
				if line.Number < 1 || line.Number > strings.Count(text, "\n")+1 {
					t.Errorf("%s has a line %d", command, line.Number)
				}
			}
		}
	})
}
