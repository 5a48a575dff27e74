package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"proceed-mcp/cmd/internal/doctor"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/state/mask"
	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/rules"
	"proceed-mcp/state/policy/shell"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/checkin"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/workspace"
)

type rulesCmd struct {
	Check   rulesCheckCmd   `cmd:"" help:"Check rules.json in the state folder."`
	Explain rulesExplainCmd `cmd:"" help:"Say what would happen to a command in this folder, and why. It is not run."`
}

// readRules gives the broker's rules, wherever this runs.
func (f ownerFlag) readRules(dir stateDir) (*rules.Set, error) {
	rules, err := checkin.RulesOnce(string(dir), func() (*link.Client, error) { return f.client(dir) })
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "%s", card.Escape(err.Error()))
	}
	return rules, nil
}

type rulesCheckCmd struct {
	File *string `arg:"" optional:"" help:"Check this file instead, such as one that a pull request proposes."`
}

// read also names the file for a person.
func (c *rulesCheckCmd) read(dir stateDir) (set *rules.Set, name string, err error) {
	if c.File == nil {
		name = card.Escape(filepath.Join(string(dir), workspace.RulesFile))
		if checkin.IsRemote(string(dir)) {
			name = workspace.RulesFile + " on the broker's machine"
		}
		set, err = ownerFlag{}.readRules(dir)
		return set, name, err
	}
	name = card.Escape(*c.File)
	saved, err := os.ReadFile(*c.File)
	if err != nil {
		return nil, name, fault.New(fault.InvalidArgument, "%s; name a file of rules", card.Escape(err.Error()))
	}
	set, err = rules.Parse(saved)
	if err != nil {
		return nil, name, fault.New(fault.InvalidArgument, "%s, %s", name, card.Escape(err.Error()))
	}
	return set, name, nil
}

func (*rulesCheckCmd) Help() string {
	return "It also fails, with exit 2, on a person, owner, Slack group or channel that does not exist, " +
		"where it can know."
}

func (c *rulesCheckCmd) Run(ctx context.Context, dir stateDir) error {
	rules, path, err := c.read(dir)
	if err != nil {
		return err
	}
	names := doctor.CheckRuleNames(ctx, string(dir), rules)
	for _, wrong := range names.Wrong {
		warn("%v", wrong)
	}
	if len(names.Wrong) > 0 {
		return exitUsage
	}
	if rules.Len() == 0 {
		fmt.Printf("There are no rules. They are optional, and go in %s.\n", path)
	} else {
		fmt.Printf("%s has %s and no mistakes.\n", path, card.Count(rules.Len(), "rule"))
	}
	if people := rules.People(); len(people) > 0 {
		fmt.Printf("Approvers, who must be paired: %s.\n", card.Escape(strings.Join(people, ", ")))
	}
	for _, name := range rules.Idle() {
		fmt.Printf("The rule on %s has no effect: an action alone is never allowed.\n", card.Escape(name))
	}
	for _, unchecked := range names.Unchecked {
		fmt.Printf("Not checked: %s.\n", unchecked)
	}
	return nil
}

type rulesExplainCmd struct {
	ownerFlag
	Command []string `arg:"" passthrough:"partial" help:"The command, after --. Quote a line that has pipes or lists."`
}

// line takes one word for a whole line, and puts back the quotes that the person's shell took from several.
func (c *rulesExplainCmd) line() string {
	words := slices.Clone(c.Command)
	if words[0] == "--" {
		words = words[1:]
	}
	for i, word := range words {
		if len(words) > 1 && (word == "" || strings.ContainsAny(word, " \t\n'\"")) {
			words[i] = shell.Quote(word, false)
		}
	}
	return strings.Join(words, " ")
}

func (c *rulesExplainCmd) Run(dir stateDir) error {
	line := c.line()
	if strings.TrimSpace(line) == "" {
		return fault.New(fault.InvalidArgument,
			"there is no command to explain; try: proceed-mcp rules explain -- git push")
	}
	rules, err := c.readRules(dir)
	if err != nil {
		return err
	}
	folder, err := os.Getwd()
	if err != nil {
		return fault.New(fault.InvalidArgument,
			"cannot find the current folder, because %v; change to the project first", err)
	}
	// The rules can be tried before there is a state folder.
	owner := cmp.Or(c.Owner, home.DefaultOwner)
	if client, err := c.client(dir); err == nil {
		owner = client.Owner()
	}
	screening := workspace.Screening{
		Check: policy.Guard, Rules: rules,
		Owner: func() string { return owner }, Action: func(string) string { return "Run: " + line },
	}
	here := workspace.Open(folder, string(dir))
	limits, err := home.ReadSnapshotLimits(string(dir))
	judged := here.Command(line)
	judged.Guarded = err == nil && !limits.Off
	screened := screening.Screen(judged)
	keeps := here.Rehearse(context.Background(), screened)
	screened.CountCommits(context.Background())
	call, assessment := screened.Call, screened.Assessment
	say := func(label, text string) {
		fmt.Printf("%-9s%s\n", label, strings.ReplaceAll(card.Escape(mask.Text(text)), "\n", " "))
	}
	say("Project", cmp.Or(call.Project, "none, since this is the home folder or a root"))
	say("Verdict", verdictWords(&assessment))
	if assessment.Reason != "" {
		say("Reason", assessment.Reason)
	}
	if assessment.Approvals > 1 || len(assessment.Approvers) > 0 {
		say("Needs", fmt.Sprintf("%d of: %s", max(assessment.Approvals, 1),
			cmp.Or(strings.Join(assessment.Approvers, ", "), "the people who are paired")))
	}
	for _, list := range assessment.AlsoAmong {
		say("", "who must also be among: "+strings.Join(list, ", "))
	}
	if assessment.Channel != "" {
		say("Channel", "#"+assessment.Channel)
	}
	say("Guard", guardWords(&assessment))
	facts := call.Facts
	facts.NoSnapshot = "" // The next line says it.
	for _, fact := range card.FactLines(facts, keeps) {
		fmt.Printf("%-9s%s\n", "Fact", fact)
	}
	switch {
	case keeps:
		say("Snapshot", "would be taken first")
	case call.Facts.NoSnapshot != "":
		say("Snapshot", "cannot be taken: "+call.Facts.NoSnapshot)
	default:
		say("Snapshot", "none is needed")
	}
	if assessment.Verdict == policy.Ask {
		say("Grant", cmp.Or(policy.Describe(assessment.Scopes), "none can cover it"))
	}
	if len(assessment.UnderTrust) == 1 {
		say("", "or "+card.TrustLabel+", for an agent that has the guard")
	}
	if assessment.Rule != "" && assessment.Verdict != policy.Allow {
		return nil
	}
	if call.Opaque {
		say("Parts", "not all of the line can be followed, so no allow rule covers it")
		return nil
	}
	label := "Parts"
	for _, part := range screened.Parts() {
		say(label, part.Text)
		say("", "  "+part.Cover)
		label = ""
	}
	return nil
}

func verdictWords(a *policy.Assessment) string {
	switch {
	case a.Verdict == policy.Deny:
		return "deny, by the rule on " + a.Rule
	case a.Verdict == policy.Allow:
		return "allow, by the rule on " + a.Rule
	case a.Rule != "":
		return "ask every time, by the rule on " + a.Rule
	case a.Risk != "":
		return "ask every time, since it is risky: it " + a.Risk
	}
	return "ask, unless you have made the grant below"
}

func guardWords(a *policy.Assessment) string {
	switch {
	case a.Verdict == policy.Deny:
		return "refuses it"
	case a.StopsGuard():
		return "stops it and asks you"
	}
	return "leaves it to the agent's own permissions"
}
