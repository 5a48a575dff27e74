package judge_test

import (
	"strings"
	"testing"

	"proceed-mcp/wire/workspace/workspacetest"
)

func TestALineIsCheckedUpToItsLimitsAndRiskyBeyond(t *testing.T) {
	f := workspacetest.New(t)
	document := func(bytes int) string { return "cat > a.txt <<'E'\n" + strings.Repeat("a b c d\n", bytes/8) + "E" }
	for _, c := range []struct{ name, line, risk string }{
		{"a long document", document(2<<20 - 64), ""},
		{"a longer one", document(2 << 20), "too tangled"},
		{"many words", "ls" + strings.Repeat(" a", 100_000), ""},
		{"more words", "ls" + strings.Repeat(" a", 200_000), "too tangled"},
	} {
		if risk := f.Assess(f.Command(c.line), nil).Risk; (risk == "") != (c.risk == "") || !strings.Contains(risk, c.risk) {
			t.Errorf("%s: the risk is %q, want %q", c.name, risk, c.risk)
		}
	}
}

func TestAnUncheckedLineNeedsThePeopleThatItsRulesMightName(t *testing.T) {
	f := workspacetest.New(t)
	rules := workspacetest.ParseRules(t, `{"command": "make release", "then": "ask", "approvers": ["ana", "raj"], "approvals": 2}`)
	if a := f.Assess(f.Command(strings.Repeat("env ", 30)+"make release"), rules); a.Approvals != 2 || len(a.Approvers) != 2 {
		t.Errorf("behind too many wrappers: %+v", a)
	}
	if a := f.Assess(f.Command("env make test"), rules); a.Approvals != 0 || a.Rule != "" {
		t.Errorf("another command: %+v", a)
	}
}
