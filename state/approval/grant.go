package approval

import (
	"slices"
	"time"

	"proceed-mcp/state/policy"
)

// SessionGrantLifetime is the most that a grant for one session lasts.
const SessionGrantLifetime = 12 * time.Hour

// GrantSpan is how long a grant lasts.
type GrantSpan string

// The spans. ForAnHour is found only in history from journal version 1.
const (
	ForSession GrantSpan = "session"
	ForAlways  GrantSpan = "always"
	ForAnHour  GrantSpan = "hour"
	// ForProject is what an outcome says of a grant that Trust made. The grant itself is ForAlways.
	ForProject GrantSpan = "trust"
)

func spanOf(verb Verb) GrantSpan {
	switch verb {
	case Allow:
		return ForSession
	case Always:
		return ForAlways
	case Trust:
		return ForProject
	default:
		return ""
	}
}

func lasting(scopes []policy.Scope) bool {
	return !slices.ContainsFunc(scopes, func(scope policy.Scope) bool { return !scope.Lasting() })
}

// Grant approves later questions of one owner in one project.
type Grant struct {
	// ID is that of the request on which the grant was made.
	ID    ID        `json:"id"`
	Owner Owner     `json:"owner"`
	Span  GrantSpan `json:"span"`
	// Session has only its Project in a grant for always.
	Session Session        `json:"session"`
	Scopes  []policy.Scope `json:"scopes"`
	// MadeBy is empty for a grant that was made at a console before anybody paired. The first person to pair adopts it.
	MadeBy string  `json:"made_by,omitzero"`
	MadeAt Instant `json:"made_at"`
	Uses   int     `json:"uses,omitzero"`
	// Definition is set in a hook's grant for a tool once a gate has seen that tool.
	// It is the key of the gate's own scope.
	Definition string `json:"definition,omitzero"`
}

// ToolKey is the key of the first scope of a kind that holds a tool's definition, or empty if there is none.
func ToolKey(scopes []policy.Scope) string {
	for _, scope := range scopes {
		if scope.Kind == policy.ScopeTool || scope.Kind == policy.ScopeSensitive {
			return scope.Key
		}
	}
	return ""
}

// MadeGrant returns the grant that the request's approval made.
func (r *Request) MadeGrant(people People) Grant {
	grant := Grant{
		ID: r.ID, Owner: r.Owner, Span: r.Outcome.Granted, Session: r.Session,
		Scopes: r.GrantedScopes(), MadeAt: r.Outcome.At,
	}
	if grant.Span != ForSession {
		grant.Span, grant.Session = ForAlways, Session{Project: r.Session.Project}
	}
	if len(people) > 0 {
		grant.MadeBy = r.Votes[0].Person
	}
	return grant
}

// ExpiresAt is the end of a grant for a session.
func (g *Grant) ExpiresAt() Instant { return g.MadeAt.Add(SessionGrantLifetime) }

// Maker names the person who made the grant, or who will adopt it.
func (g *Grant) Maker(people People) string {
	if g.MadeBy == "" {
		return people.First()
	}
	return g.MadeBy
}

// Holds reports whether the grant is in force. A clock that was set back ends a session's grant rather than extends it.
func (g *Grant) Holds(people People, now Instant) bool {
	inTime := g.Span == ForAlways || now >= g.MadeAt && now < g.ExpiresAt()
	return inTime && (g.MadeBy == "" || len(people.Accounts(g.MadeBy)) > 0)
}

// counts reports whether the grant is in force, and its maker is among the people who are asked.
func (g *Grant) counts(asked Quorum, people People, now Instant) bool {
	return g.Holds(people, now) && people.Asks(asked, g.Maker(people))
}
