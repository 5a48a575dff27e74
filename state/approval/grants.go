package approval

import (
	"bytes"
	"cmp"
	"slices"

	"proceed-mcp/state/policy"
)

// Grants is a set of grants in which finding one takes no longer as the set grows. The zero value is empty.
type Grants struct {
	byID    map[ID]*Grant
	byScope map[grantKey][]*Grant
}

type grantKey struct {
	owner   Owner
	session Session
	kind    policy.ScopeKind
	key     string
}

// Add puts a grant into the set.
func (g *Grants) Add(grant Grant) {
	if g.byID == nil {
		g.byID, g.byScope = map[ID]*Grant{}, map[grantKey][]*Grant{}
	}
	g.byID[grant.ID] = &grant
	for _, scope := range grant.Scopes {
		key := grantKey{grant.Owner, grant.Session, scope.Kind, scope.Key}
		g.byScope[key] = append(g.byScope[key], &grant)
	}
}

// Remove takes out the grants that match, and returns their ids.
func (g *Grants) Remove(matches func(*Grant) bool) (removed []ID) {
	for id, grant := range g.byID {
		if !matches(grant) {
			continue
		}
		removed = append(removed, id)
		delete(g.byID, id)
		for _, scope := range grant.Scopes {
			key := grantKey{grant.Owner, grant.Session, scope.Kind, scope.Key}
			g.byScope[key] = slices.DeleteFunc(g.byScope[key], func(other *Grant) bool { return other == grant })
			if len(g.byScope[key]) == 0 {
				delete(g.byScope, key)
			}
		}
	}
	return removed
}

// Adopt gives a person the grants that have no maker, and returns them.
func (g *Grants) Adopt(person string) (adopted []Grant) {
	for _, grant := range g.byID {
		if grant.MadeBy == "" {
			grant.MadeBy = person
			adopted = append(adopted, *grant)
		}
	}
	return adopted
}

// Find returns the set's own copy of a grant, or nil.
func (g *Grants) Find(id ID) *Grant { return g.byID[id] }

// Use counts one more use of a grant, and returns the count. It is 0 for a grant that has ended.
func (g *Grants) Use(id ID) int {
	grant := g.byID[id]
	if grant == nil {
		return 0
	}
	grant.Uses++
	return grant.Uses
}

// List returns copies of the grants, oldest first.
func (g *Grants) List() []Grant {
	list := make([]Grant, 0, len(g.byID))
	for _, grant := range g.byID {
		list = append(list, *grant)
	}
	slices.SortFunc(list, func(a, b Grant) int {
		return cmp.Or(cmp.Compare(a.MadeAt, b.MadeAt), bytes.Compare(a.ID[:], b.ID[:]))
	})
	return list
}

// Len is the number of grants.
func (g *Grants) Len() int { return len(g.byID) }

// AllCount reports whether all of these grants are still in the set, and count for a question that asks these people.
func (g *Grants) AllCount(ids []ID, asked Quorum, people People, now Instant) bool {
	return !slices.ContainsFunc(ids, func(id ID) bool {
		return g.byID[id] == nil || !g.byID[id].counts(asked, people, now)
	})
}

// Cover names the grants that together answer a question, or none.
func (g *Grants) Cover(owner Owner, terms *Terms, people People, now Instant) []ID {
	ways := [][]policy.Scope{terms.Effect.UnderTrust}
	if terms.Effect.Coverable {
		ways = append(ways, terms.Effect.Scopes, terms.Effect.Parts)
	}
	usable := func(grant *Grant) bool { return grant.counts(terms.Quorum, people, now) }
	for _, scopes := range ways {
		if used := g.holding(scopes, owner, terms, usable); used != nil {
			return used
		}
	}
	return nil
}

// Trusts reports whether the question's project is trusted.
func (g *Grants) Trusts(owner Owner, terms Terms, people People, now Instant) bool {
	terms.Effect = Effect{UnderTrust: []policy.Scope{policy.Trust}}
	return g.Cover(owner, &terms, people, now) != nil
}

// holding names the grants that together hold all of some scopes, or none.
func (g *Grants) holding(scopes []policy.Scope, owner Owner, terms *Terms, usable func(*Grant) bool) (used []ID) {
	for _, scope := range scopes {
		candidates := slices.Concat(
			g.byScope[grantKey{owner, Session{Project: terms.Session.Project}, scope.Kind, scope.Key}],
			g.byScope[grantKey{owner, terms.Session, scope.Kind, scope.Key}],
		)
		i := slices.IndexFunc(candidates, usable)
		if i < 0 {
			return nil
		}
		if !slices.Contains(used, candidates[i].ID) {
			used = append(used, candidates[i].ID)
		}
	}
	return used
}
