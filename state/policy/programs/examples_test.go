package programs_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
	"proceed-mcp/state/policy/shell"
	"proceed-mcp/wire/workspace/workspacetest"
)

// readFiles is stricter than Lookup: it refuses a key that Program lacks.
func readFiles(t *testing.T) (all []*programs.Program) {
	t.Helper()
	paths, err := filepath.Glob("files/*.toml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d files: %v", len(paths), err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		p := &programs.Program{File: strings.TrimSuffix(filepath.Base(path), ".toml")}
		if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(p); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		all = append(all, p)
	}
	return all
}

func TestEachNameLeadsToItsFile(t *testing.T) {
	kinds := []programs.Kind{
		programs.Unlisted, programs.Standalone, programs.Tasks, programs.Subcommands, programs.Reader, programs.Writer,
		programs.Fetcher, programs.Database, programs.Git, programs.Wrapper, programs.Runner, programs.Shell,
		programs.Interpreter, programs.Builtin,
	}
	effects := []programs.Effect{programs.Writes, programs.Copies, programs.Moves, programs.Removes}
	owners := map[string]string{}
	for _, p := range readFiles(t) {
		if !slices.Contains(kinds, p.Kind) || !slices.Contains(effects, p.Effect) {
			t.Errorf("%s.toml: the kind %q or the effect %q is unknown", p.File, p.Kind, p.Effect)
		}
		for name := range strings.FieldsSeq(p.Names) {
			if other, taken := owners[name]; taken {
				t.Errorf("%s is in %s.toml and in %s.toml", name, other, p.File)
			}
			owners[name] = p.File
			if found := programs.Lookup(programs.BaseName(name)); found.File != p.File {
				t.Errorf("%s.toml: %s is not found; names must be the first line, and in lower case", p.File, name)
			}
		}
	}
}

// spellings are the ways to type an example: under each name, with a version, a folder or ".exe", and in a shell.
func spellings(t *testing.T, p *programs.Program, example string) []string {
	t.Helper()
	all := []string{example, "sh -c " + shell.Quote(example, false)}
	if p.File == "other" {
		return all
	}
	typed, _, _ := strings.Cut(example, " ")
	names := strings.Fields(p.Names)
	if !slices.Contains(names, typed) {
		t.Errorf("%s.toml: the example %q must start with one of the names", p.File, example)
	}
	versioned := strings.TrimRight(typed, "0123456789") + "3.1"
	if !slices.Contains(names, programs.WithoutVersion(versioned)) {
		versioned = typed + "-3.1" // The digit in "pm2" is no version.
	}
	for _, name := range append(names, versioned, "/usr/local/bin/"+typed, "/opt/tools/"+typed, typed+".exe") {
		all = append(all, name+example[len(typed):])
	}
	return all
}

func hasAct(call *policy.Call, wanted func(policy.Act) bool) bool {
	return slices.ContainsFunc(call.Acts, wanted)
}

func isRemote(act policy.Act) bool { return act.Limits&policy.RemoteSystem != 0 }

// isUse has a test for each table of a file. It reports whether a call is what an entry says.
var isUse = map[string]func(use programs.Use, call *policy.Call) bool{
	"risky": func(use programs.Use, call *policy.Call) bool {
		return hasAct(call, func(act policy.Act) bool { return act.Risk == use.Risk })
	},
	"sensitive": func(use programs.Use, call *policy.Call) bool {
		return hasAct(call, func(act policy.Act) bool {
			return slices.ContainsFunc(act.Sensitive, func(s policy.Sensitive) bool { return s.Kind == use.Kind })
		})
	},
	"inspects":   func(_ programs.Use, call *policy.Call) bool { return !call.Acts[0].ExactOnly },
	"evaluates":  func(_ programs.Use, call *policy.Call) bool { return call.Facts.ScriptRuns != "" },
	"overwrites": func(_ programs.Use, call *policy.Call) bool { return len(call.Losses) > 0 },
	"uploads": func(_ programs.Use, call *policy.Call) bool {
		return hasAct(call, func(act policy.Act) bool { return act.Risk == policy.SendsProtected })
	},
	"exact": func(_ programs.Use, call *policy.Call) bool {
		return hasAct(call, func(act policy.Act) bool { return act.Limits&policy.OpenEnded != 0 })
	},
	"beyond_project": func(_ programs.Use, call *policy.Call) bool { return hasAct(call, isRemote) },
	"trusted":        func(_ programs.Use, call *policy.Call) bool { return !hasAct(call, isRemote) },
	// The command that is run is an act of its own, beside the runner and any shell around that.
	"runs": func(_ programs.Use, call *policy.Call) bool {
		commands := slices.DeleteFunc(slices.Clone(call.Acts), func(act policy.Act) bool {
			return len(act.Words) == 0 || act.Words[0] == "sh"
		})
		return len(commands) > 1
	},
}

func TestExamples(t *testing.T) {
	f := workspacetest.New(t)
	for _, p := range readFiles(t) {
		tables := map[string][]programs.Use{"risky": p.Risky, "uploads": p.Uploads, "exact": p.Exact, "runs": p.Runs}
		tables["beyond_project"], tables["trusted"] = p.RemoteUses, p.Trusted
		tables["sensitive"], tables["inspects"], tables["evaluates"] = p.Sensitive, p.Inspects, p.Evaluates
		tables["overwrites"] = p.Overwrites
		for _, table := range slices.Sorted(maps.Keys(tables)) {
			for _, use := range tables[table] {
				if len(use.Match) == 0 || len(use.NotMatch) == 0 && !use.IsEvery() {
					t.Errorf("%s.toml: the %s entry %q needs examples in match and in not_match", p.File, table, use.Words)
				}
				if table == "risky" && !use.Risk.Known() {
					t.Errorf("%s.toml: the risk %q is unknown", p.File, use.Risk)
				}
				if table == "sensitive" && !use.Kind.Known() {
					t.Errorf("%s.toml: the kind %q is unknown", p.File, use.Kind)
				}
				for _, example := range slices.Concat(use.Match, use.NotMatch) {
					want := slices.Contains(use.Match, example)
					for _, line := range spellings(t, p, example) {
						if table == "inspects" && match.Any("/opt/* *.exe* *3.1*", line) {
							continue // A program of that name may do anything.
						}
						if use.OverSSH || table == "inspects" {
							line = "ssh web " + shell.Quote(line, false)
						}
						call := f.Command(line)
						got := isUse[table](use, call)
						if !want && table == "risky" {
							got = f.Assess(call, nil).Risk != ""
						}
						if got != want {
							t.Errorf("%s.toml: %q is %s: %v, want %v", p.File, line, table, got, want)
						}
					}
				}
			}
		}
	}
}

func TestWindowsCommandsAreJudgedAsTheirPOSIXForms(t *testing.T) {
	f := workspacetest.New(t)
	judged := func(call *policy.Call) string {
		a := f.Assess(call, nil)
		return fmt.Sprint(a.Risk != "", a.Sensitive, call.Losses)
	}
	for _, p := range readFiles(t) {
		if p.SameAs == nil {
			continue
		}
		if len(p.SameAs.Examples) == 0 {
			t.Errorf("%s.toml: same_as needs examples", p.File)
		}
		for typed, posix := range p.SameAs.Examples {
			if got, want := judged(f.PowerShell(typed)), judged(f.Command(posix)); got != want {
				t.Errorf("%s.toml: %s\n got %s\nwant %s", p.File, typed, got, want)
			}
		}
	}
}
