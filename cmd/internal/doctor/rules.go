package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"proceed-mcp/actors/channel"
	"proceed-mcp/cmd/internal/brokerlink"
	"proceed-mcp/cmd/internal/chats"
	"proceed-mcp/cmd/internal/service"
	"proceed-mcp/state/approval"
	"proceed-mcp/state/fault"
	"proceed-mcp/state/policy/rules"
	"proceed-mcp/wire/card"
	"proceed-mcp/wire/checkin"
	"proceed-mcp/wire/link"
	"proceed-mcp/wire/workspace"
)

func (e *examination) checkRules(ctx context.Context) Check {
	if e.home == nil {
		return skipped(folderOpens)
	}
	set, err := checkin.RulesOnce(e.dir, func() (*link.Client, error) { return brokerlink.AsOwner(e.home, "") })
	switch {
	case err != nil:
		return Check{
			State: Failed, Code: fault.InvalidArgument,
			Message: err.Error() + "; until that is corrected the broker does not start, and the guard asks",
		}
	case set == nil:
		return passed("there is no %s, which is optional", workspace.RulesFile)
	}
	names := e.checkNames(ctx, set)
	if len(names.Wrong) > 0 {
		return blocked(names.Wrong[0].Code, "%s", names.Wrong[0].Message)
	}
	if len(names.Unchecked) > 0 && !e.home.Exported() {
		return passed("%s is valid (rules: %d); not checked: %s", workspace.RulesFile, set.Len(),
			strings.Join(names.Unchecked, "; "))
	}
	return passed("%s is valid (rules: %d)", workspace.RulesFile, set.Len())
}

// RuleNames is what became of the people, owners, groups and channels that rules name.
type RuleNames struct {
	Wrong []*fault.Error
	// Unchecked says what cannot be known here, and why.
	Unchecked []string
}

// CheckRuleNames works with the broker running or stopped, and before there is a state folder.
func CheckRuleNames(ctx context.Context, dir string, set *rules.Set) RuleNames {
	if !set.UsesOwner() && len(slices.Concat(set.People(), set.Groups(), set.Channels())) == 0 &&
		set.MostApprovals() <= 1 {
		return RuleNames{}
	}
	e := &examination{dir: dir}
	e.checkFolder()
	if e.home != nil && !e.home.Exported() {
		e.checkLock()
		e.askBroker(ctx)
	}
	if e.home != nil && !e.home.Exported() && e.health == nil {
		e.checkJournal()
		if installed, err := service.For(dir); err == nil && len(set.Groups())+len(set.Channels()) > 0 {
			_ = installed.Store().Export(ctx) // without the tokens, the names go unchecked
		}
	}
	return e.checkNames(ctx, set)
}

func (e *examination) checkNames(ctx context.Context, set *rules.Set) (names RuleNames) {
	// An exported folder, or one whose journal is damaged, does not know who is paired.
	if e.health == nil && e.journal == nil {
		return RuleNames{Unchecked: []string{"the names in them, which only the broker's own state folder knows"}}
	}
	wrong := func(code fault.Code, format string, args ...any) {
		names.Wrong = append(names.Wrong, fault.New(code, format, args...))
	}
	if unpaired := slices.DeleteFunc(set.People(), e.people().Has); len(unpaired) > 0 {
		wrong(fault.NotPaired, "%s names approvers who are not paired: %s; correct the names, "+
			"or run proceed-mcp pair --name for each",
			workspace.RulesFile, card.Escape(strings.Join(unpaired, ", ")))
	}
	owners, _ := e.home.OwnerIDs() // the config check reports a failure
	for _, rule := range set.Ownerless(owners) {
		wrong(fault.InvalidArgument,
			"the rule on %s of %s matches no owner, so it has no effect; correct it, or run proceed-mcp owner add",
			card.Escape(rule), workspace.RulesFile)
	}
	if most := set.MostApprovals(); most > max(len(e.people()), 1) {
		wrong(fault.NotPaired, "%s asks for %d approvals, but fewer people are paired, so such calls are refused; "+
			"lower the number, or run proceed-mcp pair --name", workspace.RulesFile, most)
	}
	for _, group := range set.Groups() {
		names.note(group, e.lookUp(ctx, approval.Lookup{Groups: []string{group}}))
	}
	for _, room := range set.Channels() {
		names.note("#"+room, e.lookUp(ctx, approval.Lookup{Room: room}))
	}
	return names
}

func (n *RuleNames) note(name string, err error) {
	switch {
	case fault.Is(err, fault.InvalidArgument):
		n.Wrong = append(n.Wrong, fault.From(err, fault.InvalidArgument))
	case err != nil:
		n.Unchecked = append(n.Unchecked, fmt.Sprintf("%s (%v)", card.Escape(name), err))
	}
}

// lookUp asks through a running broker, since this shell may lack its tokens.
func (e *examination) lookUp(ctx context.Context, wanted approval.Lookup) error {
	if e.health != nil {
		client, err := brokerlink.AsControl(e.home)
		if err != nil {
			return err
		}
		defer client.Close()
		return client.LookUp(ctx, wanted)
	}
	specs, _ := chats.FromEnv() // the chat's own check reports a bad token
	at := slices.IndexFunc(specs, func(spec channel.Spec) bool { return spec.LookUp != nil })
	if at < 0 {
		return fault.New(fault.NotDelivered, "no broker runs, and Slack's tokens are neither stored nor set")
	}
	_, err := specs[at].LookUp(ctx, wanted)
	return err
}

// checkOwners has a line for each owner in a team that has no person. That is no fault: a CI job has none.
func (e *examination) checkOwners() (checks []Check) {
	if e.home == nil {
		return nil
	}
	owners, _ := e.home.Listed() // the credentials check reports a failure
	for _, owner := range owners {
		if note := DescribeSharedOwner(owner.ID, owner.Ties, e.people()); note != "" {
			checks = append(checks, passed("%s", note).named("owner"))
		}
	}
	return checks
}

// DescribeSharedOwner says where the questions of a team's owner go if it has no person. It is empty for any other.
func DescribeSharedOwner(id string, ties approval.Ties, people approval.People) string {
	if ties.Person != "" || len(people) <= 1 {
		return ""
	}
	asked := people.First()
	if len(ties.Approvers) > 0 {
		asked = strings.Join(ties.Approvers, ", ")
	}
	return fmt.Sprintf("%s has no person, so its questions go to %s unless a rule names others, "+
		"and its finished turns to nobody; "+
		"if it is somebody's agent, run proceed-mcp owner set %[1]s --person NAME", id, asked)
}
