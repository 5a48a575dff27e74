package doctor

import (
	"slices"
	"strings"

	"proceed-mcp/state/fault"
	"proceed-mcp/wire/workspace"
)

func (e *examination) checkRules() Check {
	if e.home == nil {
		return skipped(folderOpens)
	}
	rules, err := workspace.LoadRules(e.dir)
	// An exported folder, or one whose journal is damaged, does not know who is paired.
	var unpaired, ownerless []string
	tooFew := false
	if e.health != nil || e.journal != nil {
		owners, _ := e.home.OwnerIDs() // the config check reports a failure
		ownerless, tooFew = rules.Ownerless(owners), rules.MostApprovals() > max(len(e.people()), 1)
		unpaired = slices.DeleteFunc(slices.Clone(rules.People()), e.people().Has)
	}
	switch {
	case err != nil:
		return Check{
			State: Failed, Code: fault.InvalidArgument,
			Message: err.Error() + "; until that is corrected the broker does not start, and the guard asks",
		}
	case rules == nil:
		return passed("there is no %s, which is optional", workspace.RulesFile)
	case len(unpaired) > 0:
		return blocked(fault.NotPaired, "%s names approvers who are not paired: %s; correct the names, "+
			"or run proceed-mcp pair --name for each", workspace.RulesFile, strings.Join(unpaired, ", "))
	case len(ownerless) > 0:
		return blocked(fault.InvalidArgument, "the rule on %s of %s matches no owner, so it has no effect; correct it, "+
			"or run proceed-mcp owner add", ownerless[0], workspace.RulesFile)
	case tooFew:
		return blocked(fault.NotPaired, "%s asks for %d approvals, but fewer people are paired, "+
			"so such calls are refused; lower the number, "+
			"or run proceed-mcp pair --name", workspace.RulesFile, rules.MostApprovals())
	default:
		return passed("%s is valid (rules: %d)", workspace.RulesFile, rules.Len())
	}
}
