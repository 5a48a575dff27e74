package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/chat/telegram/telegramtest"
)

// ruledProject is a project at home, whose agent has only the permission hook. The broker alone applies its rules.
type ruledProject struct {
	*rigtest.Rig
	t      *testing.T
	folder string
}

func newRuledProject(t *testing.T, r *rigtest.Rig) ruledProject {
	p := ruledProject{r, t, filepath.Join(r.Home, "code", "shop")}
	r.Check(os.MkdirAll(filepath.Join(p.folder, ".git"), 0o700))
	return p
}

// save puts the first rule on line 3.
func (p ruledProject) save(rules ...string) {
	text := "// Mine.\n{\"rules\": [\n" + strings.Join(rules, ",\n") + "\n]}\n"
	p.Check(os.WriteFile(filepath.Join(p.StateDir, "rules.json"), []byte(text), 0o600))
}

func (p ruledProject) prompt(command string) *rig.Process {
	return e2etest.StartHook(p.Rig, fmt.Sprintf(`{"hook_event_name":"PermissionRequest","session_id":"s","cwd":%q,"tool_name":"Bash","tool_input":{"command":%q}}`,
		p.folder, command), "claude")
}

// wantAnswered wants a verdict that holds text, with no card.
func (p ruledProject) wantAnswered(command, text string) {
	p.t.Helper()
	if result := p.Wait(p.prompt(command)); !strings.Contains(result.Stdout, text) {
		p.t.Errorf("%s: want %s; got %v", command, text, result)
	}
}

// wantAsked presses a button on the command's card.
func (p ruledProject) wantAsked(command, button string) telegramtest.Message {
	p.t.Helper()
	hook := p.prompt(command)
	card := p.Card(command)
	p.Tap(card, button)
	p.Wait(hook)
	p.Closed(card)
	return card
}

func (p ruledProject) explain(words ...string) rig.Result {
	cmd := p.Command(append([]string{"rules", "explain", "--"}, words...)...)
	cmd.Dir = p.folder
	return p.RunCommand(cmd)
}

const (
	ruleAllows = `"behavior":"allow"`
	ruleDenies = `"behavior":"deny"`
)

func TestRulesAllowDenyAndAsk(t *testing.T) {
	t.Parallel()
	p := newRuledProject(t, rigtest.Paired(t))
	p.save(
		`{"command": "git push", "with": ["--force", "-f"], "then": "deny", "reason": "Open a pull request instead."}`,
		`{"command": "make test", "project": "~/code/**", "then": "allow"}`,
		`{"command": "git", "then": "allow"}`,
		`{"command": "git commit", "then": "ask"}`)
	p.wantAnswered("make test", ruleAllows)
	p.wantAnswered("make test && bash -c 'git -C . push -uf'", "Open a pull request instead.")
	if cards := p.Fake.Cards(); len(cards) > 0 {
		t.Errorf("a rule decided, and yet there is a card:\n%s", cards[0].Text)
	}
	var history []string
	for _, request := range p.Requests() {
		history = append(history, fmt.Sprint(request.Resolution, " by ", *request.DecidedBy, ", ", request.Rule))
	}
	for _, want := range []string{"approved by rule, line 4 (command `make test`)", "rejected by rule, line 3 (command `git push`)"} {
		if !strings.Contains(strings.Join(history, "\n"), want) {
			t.Errorf("the history lacks %q: %q", want, history)
		}
	}

	for _, command := range []string{"git commit -m x", "git reset --hard"} {
		if _, offered := p.wantAsked(command, "Approve").Button("Allow for session"); offered {
			t.Errorf("%s: a grant is on offer", command)
		}
	}
	// A rule covers one part of the line, and a grant the other.
	if card := p.wantAsked("make test | tail -5", "Allow for session"); !strings.Contains(card.Text, "reading in the project") {
		t.Errorf("the card reads:\n%s", card.Text)
	}
	p.wantAnswered("make test | head", ruleAllows)
}

func TestASavedRuleAppliesAtOnceAndOutranksAGrant(t *testing.T) {
	t.Parallel()
	p := newRuledProject(t, rigtest.Paired(t))
	p.wantAsked("go test ./a", "Always allow")
	p.wantAnswered("go test ./b", ruleAllows)
	p.save(`{"command": "go test", "then": "ask"}`)
	p.wantAsked("go test ./c", "Approve")
	p.save(`{"command": "go test", "then": "deny"}`)
	p.wantAnswered("go test ./d", ruleDenies)
	p.Check(os.Remove(filepath.Join(p.StateDir, "rules.json")))
	p.wantAnswered("go test ./e", ruleAllows)
}

func TestARuleCanDenyAQuestionButNotApproveIt(t *testing.T) {
	t.Parallel()
	p := newRuledProject(t, rigtest.Paired(t))
	p.save(`{"owner": "default", "then": "allow", "risky": true}`, `{"action": "Drop*", "then": "deny", "reason": "Not on a Friday."}`)
	if result := p.Run("ask", "Drop the a/b table?"); result.Code != 1 || !strings.Contains(result.Stdout+result.Stderr, "Not on a Friday.") {
		t.Errorf("got %v", result)
	}
	ask := p.Start("ask", "Deploy v2?")
	p.Tap(p.Card("Deploy v2?"), "Reject")
	if result := p.Wait(ask); result.Code != 1 {
		t.Errorf("got %v", result)
	}
}

func TestARunningBrokerKeepsTheLastGoodRules(t *testing.T) {
	t.Parallel()
	p := newRuledProject(t, rigtest.Paired(t))
	p.save(`{"command": "make", "then": "deny"}`)
	p.wantAnswered("make a", ruleDenies)
	p.save(`{"command": "make", "then": "allow"}`, `{"comand": "ls", "then": "allow"}`)
	p.wantAnswered("make b", ruleDenies)
	p.Message(func(m telegramtest.Message) bool { return strings.Contains(m.Text, `line 4: unknown key "comand"`) })
	p.save(`{"command": "make", "then": "allow"}`)
	p.wantAnswered("make c", ruleAllows)
}

func TestAMistakeInTheRulesStopsServeAndNamesItsLine(t *testing.T) {
	t.Parallel()
	p := newRuledProject(t, rigtest.New(t))
	p.Init()
	if said := p.Succeed("rules", "check"); !strings.Contains(said, "no rules") {
		t.Errorf("without a file: %s", said)
	}
	p.save(`{"command": "ls", "then": "allow"}`, `{"command": "ls", "then": "never"}`)
	for _, result := range []rig.Result{p.RunCommand(p.ServeCommand()), p.Run("rules", "check"), p.explain("ls")} {
		if result.Code != 2 || !strings.Contains(result.Stderr, `rules.json, line 4: "then" must be`) {
			t.Errorf("got %v", result)
		}
	}
	p.save(`{"command": "ls", "then": "allow"}`, `{"action": "Deploy*", "then": "allow"}`)
	if said := p.Succeed("rules", "check"); !strings.Contains(said, "2 rules") || !strings.Contains(said, "line 4 (action `Deploy*`) has no effect") {
		t.Errorf("with good rules: %s", said)
	}
}

func TestRulesExplainSaysWhatWouldHappenAndRunsNothing(t *testing.T) {
	t.Parallel()
	p := newRuledProject(t, rigtest.New(t))
	p.Init()
	p.save(`{"command": "git push", "with": ["-f"], "then": "deny", "reason": "No."}`, `{"command": "make test", "then": "allow"}`)
	for _, c := range []struct{ words, want []string }{
		{[]string{"git", "push", "-f"}, []string{"deny, by the rule on line 3", "No.", "refuses"}},
		{[]string{"make", "test"}, []string{"allow, by the rule on line 4"}},
		{[]string{"make test | tail"}, []string{"ask", "Grant    reading in the project", "allowed by the rule on line 4"}},
		{[]string{"git", "commit", "-m", "a; sudo b"}, []string{"`git commit` with any arguments", "leaves it"}},
		{[]string{"echo \x1b[2J > made; git reset --hard"}, []string{"risky", "stops it", "none can cover it"}},
	} {
		result := p.explain(c.words...)
		for _, want := range c.want {
			if result.Code != 0 || !strings.Contains(result.Stdout, want) || strings.Contains(result.Stdout, "\x1b") {
				t.Errorf("%q: want %q; got %v", c.words, want, result)
			}
		}
	}
	if _, err := os.Stat(filepath.Join(p.folder, "made")); err == nil {
		t.Error("the command was run")
	}
}
