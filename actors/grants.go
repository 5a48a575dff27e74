package actors

import (
	"cmp"
	"maps"
	"slices"

	"proceed-mcp/state/approval"
)

// grants live in memory only, so they end with the broker.
type grants map[grantKey]approval.Grant

type grantKey struct {
	owner approval.Owner
	scope string
}

func (g grants) add(grant approval.Grant) { g[grantKey{grant.Owner, grant.Offer.Scope}] = grant }

func (g grants) cover(owner approval.Owner, question *approval.Question, now approval.Instant) bool {
	grant, ok := g[grantKey{owner, question.Grant.Scope}]
	return ok && grant.Covers(owner, question, now)
}

// drop reports how many grants it ended.
func (g grants) drop(ends func(approval.Grant) bool) int {
	before := len(g)
	maps.DeleteFunc(g, func(_ grantKey, grant approval.Grant) bool { return ends(grant) })
	return before - len(g)
}

func (g grants) dropLapsed(now approval.Instant) {
	g.drop(func(grant approval.Grant) bool { return !grant.Active(now) })
}

func (g grants) active(now approval.Instant) []approval.Grant {
	g.dropLapsed(now)
	return slices.SortedFunc(maps.Values(g), func(a, b approval.Grant) int { return cmp.Compare(a.MadeAt, b.MadeAt) })
}
