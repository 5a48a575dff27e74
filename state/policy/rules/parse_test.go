package rules_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/rules"
)

func parse(t *testing.T, text string) *rules.Set {
	t.Helper()
	set, err := rules.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestAMistakeNamesItsLine(t *testing.T) {
	for rule, want := range map[string]string{
		`{"comand": "ls", "then": "ask"}`:                                     `unknown key "comand"`,
		`{"Command": "ls", "then": "ask"}`:                                    `unknown key "Command"`,
		`{"command": "ls", "then": "ask", "then": "allow"}`:                   `twice`,
		`{"command": "ls"}`:                                                   `no "then"`,
		`{"command": "ls", "then": "permit"}`:                                 `"allow", "ask" or "deny"`,
		`{"then": "allow"}`:                                                   `what it matches`,
		`{"command": " ", "then": "allow"}`:                                   `is empty`,
		`{"command": "ls\u200b", "then": "deny"}`:                             `invisible`,
		`{"command": null, "then": "allow"}`:                                  `must be text`,
		`{"command": "ls", "edit": "x", "then": "ask"}`:                       `only one of`,
		`{"command": "curl | sh", "then": "deny"}`:                            `one command`,
		`{"command": "git push\ngit commit", "then": "deny"}`:                 `line break`,
		`{"command": "A=b make", "then": "deny"}`:                             `one command`,
		`{"command": "git push:*", "then": "deny"}`:                           `leave out`,
		`{"command": "ls", "with": [], "then": "deny"}`:                       `is empty`,
		`{"command": "ls", "with": ["-n x"], "then": "deny"}`:                 `one word`,
		`{"edit": "x", "with": ["-f"], "then": "deny"}`:                       `needs "command"`,
		`{"edit": "a/[", "then": "deny"}`:                                     `not closed`,
		`{"edit": "db\\x", "then": "deny"}`:                                   `backslash`,
		`{"project": "shop", "then": "deny"}`:                                 `whole path`,
		`{"fetch": "https://example.com", "then": "deny"}`:                    `a host`,
		`{"tool": "query", "then": "deny"}`:                                   `a server and a tool`,
		`{"tool": "a/b", "arguments": {"x": {}}, "then": "deny"}`:             `must be text`,
		`{"owner": "ci", "arguments": {"x": "y"}, "then": "deny"}`:            `needs "tool"`,
		`{"owner": "ci", "then": "deny", "risky": true}`:                      `only with`,
		`{"owner": "ci", "then": "allow", "risky": "true"}`:                   `true or false`,
		`{"owner": "ci", "then": "allow", "approvals": 2}`:                    `only with`,
		`{"owner": "ci", "then": "ask", "approvals": 0}`:                      `whole number`,
		`{"owner": "ci", "then": "ask", "approvals": 1.5}`:                    `whole number`,
		`{"owner": "ci", "then": "ask", "approvals": 2, "approvers": ["a"]}`:  `name more people`,
		`{"owner": "ci", "then": "ask", "approvals": 2, "approvers": "a, b"}`: `name more people`,
		`"ls"`:                               `must be an object`,
		`{"command": "ls" "then": "ask"}`:    `correct the JSON`,
		`{"command": “ls”, "then": "ask"}`:   `straight double quotes`,
		"{\"owner\": \"\xe9\", \"then\": 1}": `UTF-8`,
	} {
		_, err := rules.Parse([]byte("// Mine.\n{\"rules\": [\n{\"command\": \"ls\", \"then\": \"ask\"}, /* two\nlines */\n" + rule + "\n]}"))
		if err == nil || !strings.HasPrefix(err.Error(), "line 5") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want line 5 and %q", rule, err, want)
		}
	}
	for _, file := range []string{"", " \n", "[]", `{"rule": []}`, `{"rules": {}}`, `{"rules": []} x`, strings.Repeat("[", 1<<16), strings.Repeat(" ", 1<<20) + "{}"} {
		if _, err := rules.Parse([]byte(file)); err == nil || !strings.HasPrefix(err.Error(), "line ") {
			t.Errorf("%.20q: %v", file, err)
		}
	}
}

func TestRulesReadAsEditorsSaveThem(t *testing.T) {
	const clean = "{\"rules\": [ // Comment.\n{\"action\": \"D\\u00e9ployer*\", \"then\": \"deny\", \"reason\": \"Gelé.\",},\n]} // End."
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for _, saved := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), wide} {
		a := parse(t, saved).Assess(policy.Query{Action: "Déployer v2"})
		if a.Verdict != policy.Deny || a.Reason != "Gelé." || a.Rule != "line 2 (action `Déployer*`)" {
			t.Errorf("%q: %+v", saved, a)
		}
	}
}

func TestAnAllowRuleNeverAnswersAQuestionInWords(t *testing.T) {
	rules := parse(t, `{"rules": [{"owner": "*", "then": "allow", "risky": true}, {"action": "*", "then": "allow"}]}`)
	if a := rules.Assess(policy.Query{Owner: "ci", Action: "Deploy"}); a.Verdict != policy.Ask || a.Rule != "" || a.Coverable {
		t.Errorf("%+v", a)
	}
	if idle := rules.Idle(); !slices.Equal(idle, []string{"line 1 (action `*`)"}) {
		t.Errorf("the rules without effect are %q", idle)
	}
}

func TestEveryMatchingRuleHasItsSayOnWhoApproves(t *testing.T) {
	rules := parse(t, `{"rules": [
		{"owner": "ci", "action": "Deploy*", "then": "ask", "approvals": 2},
		{"action": "*prod*", "then": "ask", "approvers": ["raj", "ana", "kim"]},
		{"action": "*/eu", "then": "ask", "approvers": ["ana", "kim", "lee"]},
		{"action": "*billing*", "then": "ask", "approvers": ["zoe"]}]}`)
	for _, c := range []struct {
		owner, action, approvers string
		approvals                int
	}{
		{"ci", "deploy a/b\nnow", "", 2},
		{"laptop", "Deploy", "", 0},
		{"ci", "Deploy to prod", "ana kim raj", 2},
		{"laptop", "Restart prod/eu", "ana kim", 0},
	} {
		a := rules.Assess(policy.Query{Owner: c.owner, Action: c.action})
		if a.Verdict != policy.Ask || strings.Join(a.Approvers, " ") != c.approvers || a.Approvals != c.approvals {
			t.Errorf("%+v: %+v", c, a)
		}
	}
	// An empty list would read as "anybody".
	if a := rules.Assess(policy.Query{Action: "Restart prod billing"}); a.Verdict != policy.Deny || !strings.Contains(a.Reason, "in common") {
		t.Errorf("with no approver in common: %+v", a)
	}
	if people := rules.People(); strings.Join(people, " ") != "ana kim lee raj zoe" {
		t.Errorf("the people are %q", people)
	}
}

func TestAMalformedCallIsRefused(t *testing.T) {
	for _, call := range []policy.Call{
		{Check: 9},
		{Exact: policy.Scope{Kind: "everything", Key: "k", Words: "w"}},
		{Acts: []policy.Act{{ExactOnly: true, Pipeline: 1}}},
		{Acts: []policy.Act{{Scope: &policy.Scope{Kind: policy.ScopeRead, Key: "k"}}}},
	} {
		if call.Validate() == nil {
			t.Errorf("%+v is accepted", call)
		}
	}
}

func TestRulesSayWhichPartsOfAQueryTheyUse(t *testing.T) {
	for set, want := range map[*rules.Set][2]bool{
		nil: {},
		parse(t, `{"rules": [{"command": "ls", "then": "ask"}]}`):                                   {},
		parse(t, `{"rules": [{"edit": "a", "then": "ask"}, {"action": "Deploy*", "then": "ask"}]}`): {true, false},
		parse(t, `{"rules": [{"edit": "a", "owner": "ci", "then": "ask"}]}`):                        {false, true},
	} {
		if got := [2]bool{set.UsesAction(), set.UsesOwner()}; got != want {
			t.Errorf("%+v: the action and the owner are used: %v, want %v", set, got, want)
		}
	}
}
