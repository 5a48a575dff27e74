package broker

import (
	"slices"

	"proceed-mcp/state/approval"
	"proceed-mcp/state/ledger"
	"proceed-mcp/state/policy"
)

// grants keeps the grants that hold, and records each use and end of one.
type grants struct {
	*step
	set         approval.Grants
	ownerExists func(approval.Owner) bool
}

// covered tells a waiting request that these grants answer it, if the rules still let them.
type covered struct{ grants []approval.ID }

func newGrants(s *step, ownerExists func(approval.Owner) bool, recovered []approval.Grant) *grants {
	g := &grants{step: s, ownerExists: ownerExists}
	for _, grant := range recovered {
		g.set.Add(grant)
	}
	return g
}

// add takes a grant that is on disk.
func (g *grants) add(grant approval.Grant) {
	g.set.Add(grant)
	if grant.MadeBy == "" {
		g.adoptConsoleGrants()
	}
}

// cover names the grants that together answer a question, or none.
func (g *grants) cover(owner approval.Owner, terms *approval.Terms) []approval.ID {
	return g.set.Cover(owner, terms, g.people(), g.now)
}

// useOn answers a waiting question, if the grants cover it.
func (g *grants) useOn(request *approval.Request) {
	if used := g.cover(request.Owner, &request.Terms); len(used) > 0 {
		g.tell(request.ID, covered{used})
	}
}

// adoptConsoleGrants gives the first person the grants from before anybody paired, so that they end with that person.
func (g *grants) adoptConsoleGrants() {
	if len(g.people()) == 0 {
		return
	}
	for _, grant := range g.set.Adopt(g.people().First()) {
		g.out.record(ledger.Granted(grant))
	}
}

// pin ties the grants behind a hook's approval to the tool as the first gate after it defines it, since a hook sees
// neither the tool's definition nor its server.
// It reports false if the approval rests on a grant for another definition.
func (g *grants) pin(earlier *approval.Request, offered []policy.Scope) bool {
	definition := approval.ToolKey(offered)
	if earlier.Outcome.Granted != "" {
		g.pinOne(earlier.ID, definition)
	}
	return !slices.ContainsFunc(earlier.Outcome.Grants, func(id approval.ID) bool { return !g.pinOne(id, definition) })
}

func (g *grants) pinOne(id approval.ID, definition string) bool {
	grant := g.set.Find(id)
	if grant == nil || approval.ToolKey(grant.Scopes) == "" {
		return true
	}
	if grant.Definition == "" && definition != "" {
		grant.Definition = definition
		g.out.record(ledger.Granted(*grant))
	}
	return grant.Definition == definition
}

// countUses counts a call once, at the first check that it meets.
func (g *grants) countUses(outcome *approval.Outcome) {
	if outcome.Follows != (approval.ID{}) {
		return
	}
	for _, id := range outcome.Grants {
		if uses := g.set.Use(id); uses > 0 {
			g.out.record(ledger.GrantUsed(id, uses))
		}
	}
}

// list gives a person's grants, or all for an empty name. The oldest is first.
func (g *grants) list(person string) []approval.Grant {
	g.endLapsed()
	return slices.DeleteFunc(g.set.List(), func(grant approval.Grant) bool { return !g.belongsTo(&grant, person) })
}

// revoke ends one grant, or all for a nil id. It takes only that person's, unless person is empty.
func (g *grants) revoke(id *approval.ID, person string) int {
	g.endLapsed()
	count := g.end(func(grant *approval.Grant) bool {
		return (id == nil || grant.ID == *id) && g.belongsTo(grant, person)
	})
	if count > 0 {
		g.logAfterWrite("grants revoked", "count", count)
	}
	return count
}

func (g *grants) belongsTo(grant *approval.Grant, person string) bool {
	return person == "" || grant.Maker(g.people()) == person
}

func (g *grants) endLapsed() {
	g.end(func(grant *approval.Grant) bool {
		return !grant.Holds(g.people(), g.now) || !g.ownerExists(grant.Owner)
	})
}

// end returns how many it ended.
func (g *grants) end(matches func(*approval.Grant) bool) int {
	ended := g.set.Remove(matches)
	for _, id := range ended {
		g.out.record(ledger.Revoked(id, g.now))
	}
	return len(ended)
}
