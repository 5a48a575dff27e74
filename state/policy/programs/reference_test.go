package programs_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/programs"
)

var rewrite = flag.Bool("rewrite", false, "write the reference page anew")

const referencePage = "../../../docs/risky.md"

const referenceStart = `# What the guard asks about

<!-- Generated from state/policy/programs/files. Run: go test ./state/policy/programs -rewrite -->

These are examples, and the tests run each one. [The guard](guard.md) also finds them under a program's other names, with a version or a folder, and behind wrappers. ` +
	"`acme` stands for any program. To check a command of your own, run `proceed-mcp rules explain -- COMMAND`.\n"

// sections maps a heading to the rows of its table.
type sections map[string][]string

func (s sections) add(heading string, p *programs.Program, use programs.Use) {
	cell := func(examples []string) string {
		if len(examples) == 0 {
			return ""
		}
		return "`" + strings.ReplaceAll(strings.Join(examples, "`<br>`"), "|", `\|`) + "`"
	}
	names := strings.ReplaceAll(strings.ReplaceAll(p.Names, " ", ", "), "*", "any")
	s[heading] = append(s[heading], fmt.Sprintf("| %s | %s | %s |\n", names, cell(use.Match), cell(use.NotMatch)))
}

func reference(all []*programs.Program) string {
	found := sections{}
	for _, p := range all {
		for _, use := range p.Risky {
			found.add("Risky: it "+use.Risk.Words(), p, use)
		}
		for _, use := range p.Sensitive {
			if use.OverSSH {
				found.add("Sensitive through ssh: it "+use.Kind.Words(), p, use)
			} else {
				found.add("Sensitive: it "+use.Kind.Words(), p, use)
			}
		}
		for _, use := range p.Uploads {
			found.add("Risky: it "+policy.SendsProtected.Words(), p, use)
		}
	}
	page := referenceStart
	for _, heading := range slices.Sorted(maps.Keys(found)) {
		page += "\n## " + heading + "\n\n| Program | For example | But not |\n|---|---|---|\n" + strings.Join(found[heading], "")
	}
	return page
}

func TestTheReferencePageIsCurrent(t *testing.T) {
	want := reference(readFiles(t))
	if *rewrite {
		if err := os.WriteFile(referencePage, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	saved, err := os.ReadFile(referencePage)
	if err != nil || strings.ReplaceAll(string(saved), "\r\n", "\n") != want {
		t.Errorf("docs/risky.md is stale (%v); run: go test ./state/policy/programs -rewrite", err)
	}
}
